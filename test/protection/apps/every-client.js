// Puts each client through the same cases, all at once. A case's model is its name and the client's, so it has its own pool.
import { setTimeout as sleep } from 'node:timers/promises';
import { agent } from 'ratewatch';
import { connect } from '#support/clients.js';
import { outcomeOf } from './outcome.js';

const { urls, names } = JSON.parse(process.argv[2]);

// Cohere leaves its five-minute timer running when a request is aborted. Nothing else may keep this app alive.
const { setTimeout } = globalThis;
globalThis.setTimeout = (task, ms, ...rest) =>
  ms === 300_000 ? setTimeout(task, ms).unref() : setTimeout(task, ms, ...rest);

async function casesOf(name) {
  const client = await connect(name, { urls });
  const ask = (kind, question) => client.ask({ model: `${kind}.${name}`, ...question });
  const simple = ['recovers', 'hopeless', 'broken', 'invalid', 'exhausted', 'huge', 'primary'];
  const cases = {
    ...Object.fromEntries(simple.map((kind) => [kind, () => ask(kind)])),
    ...Object.fromEntries(['clean', 'mid_frame', 'socket'].map((kind) => [kind, () => ask(kind, { stream: true })])),
    whole: () => ask('whole', { stream: true }),
    narrow: () => Promise.all([1, 2, 3, 4].map((index) => ask('narrow', { stream: index % 2 === 0 }))),
    ceiling: () => agent('terse', () => ask('ceiling', { prompt: 'word '.repeat(500) })),
    async aborted() {
      await ask('aborted');
      const controller = new AbortController();
      void sleep(500).then(() => controller.abort());
      return ask('aborted', { signal: controller.signal });
    },
  };
  const outcomes = Object.entries(cases).map(async ([kind, work]) => [kind, await outcomeOf(work)]);
  return [name, Object.fromEntries(await Promise.all(outcomes))];
}

async function main() {
  // Loading an SDK blocks the others, so all are loaded first.
  for (const name of names) await connect(name, { urls });
  console.log(JSON.stringify(Object.fromEntries(await Promise.all(names.map(casesOf)))));
}

void main();
