// Calls at a steady rate. Each message asks for the figures since the last one, and `stop` ends the calls first.
import { createHistogram } from 'node:perf_hooks';
import OpenAI from 'openai';
import { flush } from 'ratewatch';
import { memoryInUse } from '../soak/memory.js';

const CALLS_PER_TICK = 4;
const TICK_MS = 20;

const openai = new OpenAI({ maxRetries: 0 });
const microseconds = createHistogram();
const open = new Set();
let failed = 0;

async function call() {
  const began = performance.now();
  const request = { model: 'small', messages: [{ role: 'user', content: 'Say hello.' }] };
  await openai.chat.completions.create(request).catch(() => failed++);
  microseconds.record(Math.ceil((performance.now() - began) * 1000));
}

const ticker = setInterval(() => {
  for (let count = 0; count < CALLS_PER_TICK; count++) {
    const made = call().finally(() => open.delete(made));
    open.add(made);
  }
}, TICK_MS);

process.on('message', async (message) => {
  if (message === 'stop') {
    clearInterval(ticker);
    await Promise.all(open);
    await flush();
  }
  const figures = { calls: microseconds.count, failed, p99: microseconds.percentile(99) / 1000 };
  microseconds.reset();
  failed = 0;
  process.send({ ...figures, ...(await memoryInUse()) }, () => message === 'stop' && process.disconnect());
});
