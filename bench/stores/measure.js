// Fills the store in RATEWATCH_STORE to each size in turn, and prints the median times as JSON.
import assert from 'node:assert/strict';
import { cached, checkpoint, dlq, durable } from 'ratewatch';
import { currentStore } from '../../dist/store/open.js';
import { BOUNDS, DIMENSIONS, embed, fill, TEXT } from './fill.js';

async function median(rounds, work) {
  const times = [];
  for (let n = 0; n < rounds; n++) {
    const start = performance.now();
    await work(n);
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[rounds >> 1];
}

const { runs } = await currentStore();
const stages = durable('stages', () => median(200, () => checkpoint('stage', () => TEXT)));
const empty = durable('empty', () => {});
const hitOnly = cached('exact', () => assert.fail('A lookup missed.'), BOUNDS);
const exact = cached('exact', () => TEXT, BOUNDS);

const results = [];
let filled = 0;
for (const size of process.argv.slice(2).map(Number)) {
  await fill(filled, size);
  filled = size;
  const semantic = cached('semantic', () => TEXT, { ...BOUNDS, embed, threshold: 0.95 });
  results.push({
    'Checkpoint of 1 KB': await stages(),
    'Run with no stages': await median(200, () => empty(TEXT)),
    'Cache hit': await median(500, (n) => hitOnly((n * 7919) % size)),
    'Cache miss, with storing': await median(200, (n) => exact(`new ${size} ${n}`)),
    'First semantic lookup, which loads the vectors': await median(1, () => semantic(`first ${size}`)),
    [`Semantic miss at ${DIMENSIONS} dimensions, with storing`]: await median(11, (n) => semantic(`new ${size} ${n}`)),
    'Depth and oldest age': await median(100, () => runs.queues()),
    'Listing the oldest 100 dead letters': await median(11, () => dlq.list({ limit: 100 })),
    'Listing all dead letters': await median(1, async () => assert.equal((await dlq.list()).length, size)),
  });
}
console.log(JSON.stringify(results));
