// The app of the soak: makes the calls of each stage, and prints what it asked for and the memory after each stage.
import { agent, flush, pipeline } from 'ratewatch';
import { connect } from '#support/clients.js';
import { CASES, promptFor } from './cases.js';
import { memoryInUse } from './memory.js';
import { REPLAY_KEY, replayed } from './replay.js';

const AT_ONCE = 50;
/** A flush after this many calls holds the app to the pace of a collector that shares its cores. */
const CALLS_PER_FLUSH = 2000;
const AGENTS = 8;
// Plain fetch never retries. Bedrock's SDK backs off for up to a second, loses all calls on a connection to one reset,
// and keeps a stream open for good after `break`, which would be a leak of its own.
const UNFIT = { fetch: ['retried'], bedrock: ['retried', 'reset', 'left'] };

const { urls, stages, loopbackShare, seed } = JSON.parse(process.argv[2]);

let state = seed;
const random = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
const pick = (list) => list[Math.floor(random() * list.length)];

/** A client that retries, for the case that needs one, and a client that does not. */
async function pair(name, apiKey) {
  const [once, twice] = await Promise.all([0, 1].map((maxRetries) => connect(name, { urls, apiKey, maxRetries })));
  return { name, once, twice };
}
const inMemory = await Promise.all(['openai', 'fetch'].map((name) => pair(name, REPLAY_KEY)));
const overLoopback = await Promise.all(['openai', 'openai-v4', 'bedrock'].map((name) => pair(name)));
const weighted = Object.entries(CASES).flatMap(([name, { weight }]) => Array(weight).fill(name));
const asked = {};

async function ask(clients, name, question) {
  const { stream, breaks, firstReply } = CASES[name];
  const client = firstReply ? clients.twice : clients.once;
  if (!breaks) return client.ask({ ...question, stream });
  for await (const piece of await client.stream(question)) return piece;
}

function oneRun({ promptBytes = 0, models = 2 }) {
  const clients = pick(random() < loopbackShare ? overLoopback : inMemory);
  const drawn = pick(weighted);
  const name = UNFIT[clients.name]?.includes(drawn) ? 'plain' : drawn;
  asked[name] = (asked[name] ?? 0) + 1;
  const model = `a-model-with-a-long-name-${Math.floor(random() * models)}`;
  const question = { model, prompt: promptFor(name, 'x'.repeat(promptBytes)) };
  const work = () => ask(clients, name, question).catch(() => null);
  return pipeline('soak', () => agent(`agent-${Math.floor(random() * AGENTS)}`, work));
}

const memory = [];
for (const stage of stages) {
  for (let left = stage.calls; left > 0; left -= CALLS_PER_FLUSH) {
    let unstarted = Math.min(left, CALLS_PER_FLUSH);
    const loop = async () => {
      while (unstarted-- > 0) await oneRun(stage);
    };
    await Promise.all(Array.from({ length: AT_ONCE }, loop));
    await flush();
  }
  memory.push(await memoryInUse());
}
console.log(JSON.stringify({ asked, replayed: replayed.requests, memory }));
