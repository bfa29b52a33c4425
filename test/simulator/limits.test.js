import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Meter } from '../../dist/simulator/meter.js';
import { simulatorForTest } from '../support/simulator.js';
import { exchange, promptOf, PROVIDERS } from './support.js';

const START = Date.UTC(2030, 0, 1);

async function limitedTo(limits, options) {
  let time = START;
  const simulator = await simulatorForTest({ limits, now: () => time, ...options });
  const send = (question) => exchange(simulator, question);
  return { simulator, send, status: async (question) => (await send(question)).status, advance: (ms) => (time += ms) };
}

test.each(PROVIDERS)('%s refuses the request past its limit, until the minute is over', async (provider) => {
  const { simulator, status, advance } = await limitedTo({ rpm: 2 });
  expect([await status({ provider }), await status({ provider }), await status({ provider })]).toEqual([200, 200, 429]);
  expect(simulator.requests.map((request) => request.limited)).toEqual([undefined, undefined, 'rpm']);
  advance(60_000);
  expect(await status({ provider })).toBe(200);
});

test('a refilling limit admits a request after exactly the wait that it named', async () => {
  const { send, status, advance } = await limitedTo({ tpm: 700 });
  const first = await send({ prompt: promptOf(600) });
  expect(first.headers).toMatchObject({
    'x-ratelimit-limit-tokens': '700',
    'x-ratelimit-remaining-tokens': '100',
    'x-ratelimit-reset-tokens': '51.429s',
  });
  const refused = await send({ prompt: promptOf(200) });
  expect(refused.headers).toMatchObject({ 'retry-after-ms': '8572', 'retry-after': '9' });
  expect(refused.text).toContain(
    'tokens per min (TPM): Limit 700, Used 600, Requested 200. Please try again in 8.572s',
  );
  advance(8571);
  expect(await status({ prompt: promptOf(200) })).toBe(429);
  advance(1);
  expect(await status({ prompt: promptOf(200) })).toBe(200);
});

test('a fixed window gives nothing back until it ends, and a minute can be compressed', async () => {
  const { send, status, advance } = await limitedTo({ rpm: 2, refill: 'fixed' }, { windowMs: 1000 });
  await send();
  await send();
  advance(900);
  expect((await send()).headers['retry-after']).toBe('0.1');
  advance(100);
  expect([await status(), await status(), await status()]).toEqual([200, 200, 429]);
});

test.each([
  ['openai', 'm', 500],
  ['azure', 'm', 600],
  ['groq', 'm', 560],
  ['anthropic', 'm', 70],
  ['gemini', 'm', 100],
  ['mistral', 'm', 110],
  ['bedrock', 'nova', 70],
  ['bedrock', 'anthropic.claude-sonnet-4', 110],
])('%s charges %s in its own way', async (provider, model, charged) => {
  const reply = { outputTokens: 10, usage: { cacheRead: 40 } };
  const { simulator, send, status } = await limitedTo({ tpm: 1000 }, { reply });
  await send({ provider, model, prompt: promptOf(100), maxTokens: 500 });
  expect(simulator.totals().chargedTokens).toBe(charged);
  expect(await status({ provider, model, prompt: promptOf(1001 - charged), maxTokens: 0 })).toBe(429);
  expect(await status({ provider, model, prompt: promptOf(1000 - charged), maxTokens: 0 })).toBe(200);
});

test('Anthropic charges output as it is produced, to a limit of its own', async () => {
  const { send } = await limitedTo({ itpm: 10_000, otpm: 2000 }, { reply: { outputTokens: 2500 } });
  const question = { provider: 'anthropic', prompt: promptOf(1400), maxTokens: 4000 };
  expect((await send(question)).headers).toMatchObject({
    'anthropic-ratelimit-input-tokens-remaining': '9000',
    'anthropic-ratelimit-input-tokens-reset': '2030-01-01T00:00:09Z',
    'anthropic-ratelimit-tokens-limit': '12000',
  });
  const refused = await send(question);
  expect(refused.text).toContain('2,000 output tokens per minute');
  expect(refused.headers['retry-after']).toBe('16');
});

test('a daily limit outlasts the minute', async () => {
  const { send, advance } = await limitedTo({ rpm: 10, rpd: 1 });
  expect((await send({ provider: 'groq' })).headers).toMatchObject({
    'x-ratelimit-limit-requests': '1',
    'x-ratelimit-reset-requests': '24h0m0s',
  });
  await send({ provider: 'gemini' });
  advance(3_600_000);
  expect((await send({ provider: 'groq' })).text).toContain('requests per day (RPD)');
  expect((await send({ provider: 'gemini' })).text).toMatch(/"quotaId":"GenerateRequestsPerDay.*"retryDelay":"30s"/);
  advance(23 * 3_600_000);
  expect((await send({ provider: 'gemini' })).status).toBe(200);
});

test('a request that can never fit is told so', async () => {
  const { send } = await limitedTo({ tpm: 100, contextTokens: 500 });
  const overLimit = await send({ prompt: promptOf(101) });
  expect(overLimit.text).toContain('Request too large');
  expect(overLimit.headers).not.toHaveProperty('retry-after');
  expect((await send({ provider: 'groq', prompt: promptOf(101) })).status).toBe(413);
  expect((await send({ prompt: promptOf(501) })).text).toContain('context_length_exceeded');
});

test('a concurrency slot is held until the response ends', async () => {
  const { simulator, status } = await limitedTo({ concurrency: 1 });
  const held = simulator.hold({});
  const first = status();
  await held.arrived;
  expect(await status()).toBe(429);
  held.release();
  expect([await first, await status()]).toEqual([200, 200]);
});

test('each model has its own pool, unless its rule is shared', async () => {
  const { simulator, status } = await limitedTo([
    { model: 'gpt-*', rpm: 1, shared: true },
    { model: 'o.*', rpm: 1 },
  ]);
  const statuses = [];
  for (const model of ['gpt-a', 'gpt-b', 'o.1', 'o.2', 'o.1', 'ox', 'ox']) statuses.push(await status({ model }));
  expect(statuses).toEqual([200, 429, 200, 200, 429, 200, 200]);
  simulator.setLimits([]);
  expect(await status({ model: 'gpt-a' })).toBe(200);
});

test('a scripted error costs no tokens, and a refused request uses up no reply', async () => {
  const { simulator, send, status, advance } = await limitedTo({ tpm: 100 });
  simulator.script({}, { overload: true }, {}, { text: 'kept' });
  const question = { prompt: promptOf(100) };
  expect([await status(question), await status(question), await status(question)]).toEqual([503, 200, 429]);
  advance(60_000);
  expect((await send(question)).text).toContain('kept');
});

describe.each(['continuous', 'fixed'])('a %s meter', (refill) => {
  test('admits no more than its limit allows, and all that its waits promise', () => {
    const steps = fc.array(fc.record({ amount: fc.integer({ min: 1, max: 97 }), pause: fc.nat(300) }), {
      maxLength: 60,
    });
    const property = fc.property(steps, (requests) => {
      const meter = new Meter(97, 1000, refill, 0);
      let [now, taken] = [0, 0];
      for (const { amount, pause } of requests) {
        now += pause;
        now += meter.waitMs(amount, now);
        expect(meter.waitMs(amount, now)).toBe(0);
        meter.take(amount, now);
        taken += amount;
        expect(taken).toBeLessThanOrEqual(97 * (1 + (refill === 'fixed' ? Math.floor(now / 1000) : now / 1000)) + 1e-3);
      }
    });
    fc.assert(property, { seed: 1 });
  });
});
