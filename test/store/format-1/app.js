// The stores in this folder were written by `node app.js write` in format 1. Never write them again: every release
// must finish their runs and answer from their cache. A new format gets a folder of its own.
import assert from 'node:assert/strict';
import { cached, checkpoint, dlq, durable } from 'ratewatch';

const writing = process.argv[2] === 'write';
const VALUE = {
  at: new Date(86_400_000),
  map: new Map([[1n, new Set(['é', undefined, NaN])]]),
  binary: [Buffer.from('bytes'), new Float32Array([0.5])],
};
const stored = () => (writing ? VALUE : assert.fail('Stored work ran again.'));

const job = durable(
  'job',
  async (input, { id }) => {
    const results = [input];
    for (let n = 0; n < 2; n++) results.push(await checkpoint('loop', stored));
    await checkpoint('outer', { key: 'k' }, async () => {
      results.push(await checkpoint('inner', stored));
      if (writing && id === 'limited') throw Object.assign(new Error(), { status: 429 });
      if (writing && id === 'crashed') process.exit();
    });
    assert.deepEqual(results, [VALUE, VALUE, VALUE, VALUE]);
    return VALUE;
  },
  { keepMs: Infinity, leaseMs: 1000 },
);
const ask = cached('ask', stored, { ttlMs: Infinity, partition: 'tenant', embed: () => [3, 4], threshold: 0.9 });

await ask('question', { b: 1, a: 2 });
assert.deepEqual(await ask('paraphrase', { a: 2, b: 1 }), VALUE);
assert.deepEqual(await job(VALUE, { id: 'done' }), VALUE);
if (writing) {
  await job(VALUE, { id: 'limited' }).catch(() => {});
  await job(VALUE, { id: 'crashed' });
}
for (const { id, stage, error } of await dlq.list()) console.log(id, stage, error.reason);
console.log('completed', (await dlq.replay()).completed);
