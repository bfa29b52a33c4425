// One process of a contender: it makes its part of the calls, each at its time, with the openai SDK's default retries.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import OpenAI from 'openai';
import { step } from 'ratewatch';
import { loadBottleneck } from './bottleneck.js';
import { LOAD, workload } from './workload.js';

const { limiter, url, redis, refill, priorities, part, processes } = JSON.parse(process.argv[2]);
const REFILLS_PER_WINDOW = 30;
const HEARTBEAT_MS = 10;

/** It is given the true limit and its shape, each call's exact weight, and a timer fine enough for the short window. */
async function configuredBottleneck() {
  const Bottleneck = loadBottleneck();
  const { tokens, windowMs } = LOAD;
  const refilling = {
    reservoirIncreaseAmount: tokens / REFILLS_PER_WINDOW,
    reservoirIncreaseInterval: windowMs / REFILLS_PER_WINDOW,
    reservoirIncreaseMaximum: tokens,
  };
  const fixed = { reservoirRefreshAmount: tokens, reservoirRefreshInterval: windowMs };
  const { Redis } = await import('ioredis');
  const clientOptions = { host: '127.0.0.1', port: Number(redis && new URL(redis).port), protocol: 2 };
  const shared = redis && { id: 'bench', connection: new Bottleneck.IORedisConnection({ Redis, clientOptions }) };
  await shared?.connection.ready;
  // Its windows are counted from its making, so that is left until the calls begin, as the provider's are.
  return () =>
    new Bottleneck({
      reservoir: tokens,
      heartbeatInterval: HEARTBEAT_MS,
      ...(refill === 'fixed' ? fixed : refilling),
      ...shared,
    });
}

const client = new OpenAI({ baseURL: url, apiKey: 'bench' });
const makeBottleneck = limiter === 'bottleneck' ? await configuredBottleneck() : undefined;
// Code is loaded and Redis reached before the clock starts. That model has no limit, so it teaches nothing.
await client.chat.completions.create({ model: 'another', messages: [{ role: 'user', content: 'Hello' }] });
process.send('ready');
await once(process, 'message');
const bottleneck = makeBottleneck?.();

function call({ tokens, urgent }) {
  const messages = [{ role: 'user', content: 'the '.repeat(tokens) }];
  const ask = () => client.chat.completions.create({ model: LOAD.model, messages });
  const high = priorities && urgent;
  if (bottleneck) return bottleneck.schedule({ weight: tokens, priority: high ? 1 : 5 }, ask);
  return step('call', { priority: high ? 'high' : 'normal' }, ask);
}

// Twice the time that the quota needs for all the calls. One that is still waiting then is lost.
const deadline = sleep(2 * LOAD.factor * LOAD.windows * LOAD.windowMs, false);
const outcomes = workload()
  .filter(({ id }) => id % processes === part)
  .map(async (one) => {
    await sleep(one.at);
    const start = performance.now();
    const ok = await Promise.race([
      call(one).then(
        () => true,
        () => false,
      ),
      deadline,
    ]);
    return { urgent: one.urgent, ok, ms: performance.now() - start };
  });
process.send(await Promise.all(outcomes));
