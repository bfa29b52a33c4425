// Opens many streams over loopback, and holds them all in mid-answer. Prints the memory before, meanwhile and after.
import { agent, flush } from 'ratewatch';
import { connect } from '#support/clients.js';
import { memoryInUse } from './memory.js';

/** Fewer than a listening socket's backlog. */
const OPENED_AT_ONCE = 200;

const { urls, count } = JSON.parse(process.argv[2]);
const client = await connect('openai', { urls, maxRetries: 0 });

async function read(prompt, begun) {
  for await (const _ of await client.stream({ prompt })) begun();
}

await client.ask({ prompt: 'release nothing', stream: true });
await flush();
const before = await memoryInUse();
const readers = [];
while (readers.length < count) {
  const opening = () => new Promise((begun) => readers.push(agent('reader', () => read('hold', begun))));
  await Promise.all(Array.from({ length: Math.min(OPENED_AT_ONCE, count - readers.length) }, opening));
}
const open = await memoryInUse();
await client.ask({ prompt: 'release all', stream: true });
await Promise.all(readers.splice(0));
await flush();
console.log(JSON.stringify({ before, open, after: await memoryInUse() }));
