import { describe, expect, test, vi } from 'vitest';
import { connect } from '../support/clients.js';
import { simulatorForTest } from '../support/simulator.js';
import { exchange, GREETING, post, PROVIDERS } from './support.js';

async function open(name, reply, options) {
  const simulator = await simulatorForTest({ reply });
  return { simulator, ...(await connect(name, { urls: simulator.urls, maxRetries: 0, ...options })) };
}

const failureOf = (promise) =>
  promise.then(
    () => expect.unreachable('it did not fail'),
    (error) => error,
  );
const statusOf = (error) => error.status ?? error.statusCode ?? error.$metadata?.httpStatusCode;
const FIRST_CHUNK = 'Hello fr';
const PATIENT = { timeout: 20_000 };

const ERRORS = [
  { rateLimit: 'tokens' },
  { quota: 'daily' },
  { quota: 'spend' },
  { overload: true },
  { tooLarge: 'limit' },
  { tooLarge: 'context' },
  { status: 401 },
];

test.each([
  ['openai', [429, 429, 429, 503, 429, 400, 401]],
  ['azure', [429, 403, 403, 429, 429, 400, 401]],
  ['groq', [429, 429, 400, 498, 413, 400, 401]],
  ['openrouter', [429, 429, 402, 503, 400, 400, 401]],
  ['mistral', [429, 429, 429, 429, 429, 400, 401]],
  ['anthropic', [429, 429, 429, 529, 429, 400, 401]],
  ['gemini', [429, 429, 429, 503, 429, 400, 401]],
  ['vertex', [429, 429, 429, 429, 429, 400, 401]],
  ['bedrock', [429, 429, 400, 503, 429, 400, 401]],
  ['cohere', [429, 429, 429, 503, 400, 400, 401]],
])("%s's SDK throws each error with that provider's status and our message", async (name, statuses) => {
  const { simulator, ask } = await open(name);
  simulator.script(
    {},
    ERRORS.map((reply) => ({ ...reply, message: 'As scripted' })),
  );
  for (const status of statuses) {
    const error = await failureOf(ask());
    expect(statusOf(error)).toBe(status);
    expect(error.message).toContain('As scripted');
  }
});

test('Bedrock names its exceptions, in a stream too', async () => {
  const { simulator, ask } = await open('bedrock', { rateLimit: 'tokens' });
  expect((await failureOf(ask())).name).toBe('ThrottlingException');
  simulator.setReply({ rateLimit: 'tokens', in200: true });
  expect((await failureOf(ask({ stream: true }))).name).toBe('ThrottlingException');
});

test('a scripted wait is given where its provider gives one, or not at all', async () => {
  const simulator = await simulatorForTest({ reply: { rateLimit: 'requests', retryAfterMs: 1500 } });
  expect((await exchange(simulator)).headers).toMatchObject({ 'retry-after-ms': '1500', 'retry-after': '1.5' });
  expect((await exchange(simulator, { provider: 'anthropic' })).headers['retry-after']).toBe('1.5');
  const gemini = await exchange(simulator, { provider: 'gemini' });
  expect(gemini.text).toContain('"retryDelay":"1.5s"');
  expect(gemini.headers).not.toHaveProperty('retry-after');

  simulator.setReply({ rateLimit: 'requests', retryAfterMs: null });
  for (const provider of PROVIDERS) {
    const { headers, text } = await exchange(simulator, { provider });
    expect(JSON.stringify([headers, text]), provider).not.toMatch(
      /retry-after|retryDelay|try again in|ratelimit-reset"/,
    );
  }
});

const STREAMING = [
  'openai',
  'openai-responses',
  'anthropic',
  'gemini',
  'mistral',
  'cohere',
  'bedrock',
  'bedrock-invoke',
];

describe.each(STREAMING)('%s', (name) => {
  test('a stream that is cut cleanly ends early, with nothing thrown', async () => {
    const { simulator, ask } = await open(name, { cut: 'clean' });
    expect(await ask({ stream: true })).toBe(FIRST_CHUNK);
    expect(simulator.totals()).toMatchObject({ statuses: { 200: 1 }, outputTokens: 0, open: 0 });
  });

  test('a held stream gives its first chunk, outlasts keep-alives, and goes on when released', async () => {
    const { simulator, stream } = await open(name);
    const held = simulator.hold({}, { stall: true, keepAliveMs: 1 });
    let text = '';
    for await (const piece of await stream()) {
      text += piece;
      if (text !== FIRST_CHUNK) continue;
      const request = await held.arrived;
      const { bytesSent } = request;
      await new Promise((resolve) => setTimeout(resolve, 10));
      expect(request.bytesSent).toBe(bytesSent);
      held.release();
    }
    expect(text).toBe(GREETING);
  });

  test('a destroyed socket ends a stream before its answer is whole', async () => {
    const { simulator, ask } = await open(name, { cut: 'socket' });
    // Some SDKs throw, and Bedrock's may not.
    expect(await ask({ stream: true }).catch(() => FIRST_CHUNK)).toBe(FIRST_CHUNK);
    expect(simulator.totals()).toMatchObject({ statuses: { 200: 1 }, outputTokens: 0, open: 0 });
  });

  test('a reset connection fails the call', async () => {
    const { ask } = await open(name, { reset: true });
    expect(statusOf(await failureOf(ask())) ?? 0).toBe(0);
  });

  test('a client that gives up on a hung request frees it', async () => {
    const { simulator, ask } = await open(name, { hang: true });
    const controller = new AbortController();
    const failure = failureOf(ask({ signal: controller.signal }));
    const request = await simulator.waitFor({});
    controller.abort();
    await failure;
    await vi.waitFor(() => expect(request.aborted).toBe(true), PATIENT);
    expect(simulator.totals()).toMatchObject({ open: 0, outputTokens: 0 });
  });
});

test.each(['openai', 'anthropic', 'gemini', 'bedrock-invoke'])(
  '%s throws an error that comes in a stream',
  async (name) => {
    const { simulator, ask } = await open(name, { overload: true, in200: true, message: 'As scripted' });
    expect((await failureOf(ask({ stream: true }))).message).toContain('As scripted');
    expect(simulator.totals().statuses).toEqual({ 200: 1 });
  },
);

test.each(['openai-responses', 'mistral', 'cohere'])('%s stays silent about one', async (name) => {
  const { ask } = await open(name, { in200: true });
  expect(await ask({ stream: true })).toBe(FIRST_CHUNK);
});

describe('on the wire', () => {
  const respond = async (reply, question) => exchange(await simulatorForTest({ reply }), question);

  test('an error can be the body of a 200', async () => {
    const { status, text } = await respond({ rateLimit: 'requests', in200: true }, { provider: 'openrouter' });
    expect([status, JSON.parse(text).error.code]).toEqual([200, 429]);
  });

  test('a cut falls where it is asked to, and always before the end', async () => {
    const streamed = async (reply) => (await respond(reply, { stream: true })).text;
    expect(await streamed({ cut: 'clean', after: 0 })).toBe('');
    expect(await streamed({ cut: 'mid_frame' })).toMatch(/Hello fr.*\n\ndata: \{[^\n]*$/);
    expect(await streamed({ cut: 'clean', after: 99 })).toMatch(/ulator\.".*"finish_reason":null\}\]\}\n\n$/);
    const { text } = await respond({ cut: 'clean' });
    expect(text).toMatch(/^\{"id"/);
    expect(() => JSON.parse(text)).toThrow(SyntaxError);
    await expect(streamed({ cut: 'socket' })).rejects.toThrow(TypeError);
  });

  test('keep-alives come during a stall', async () => {
    const simulator = await simulatorForTest({ reply: { stall: true, keepAliveMs: 1 } });
    let text = '';
    for await (const bytes of (await post(simulator, { stream: true })).body) {
      text += Buffer.from(bytes);
      if (text.endsWith(': keep-alive\n\n')) break;
    }
    expect(text).toMatch(/Hello fr[^\n]*\n\n(: keep-alive\n\n)+$/);
  });

  test('delays and pacing take at least their time', async () => {
    const began = performance.now();
    await respond({ delayMs: 30, chunks: 3, chunkDelayMs: 20 }, { stream: true });
    expect(performance.now() - began).toBeGreaterThan(80);
  });

  test('a reader that does not read holds a long stream back', async () => {
    const simulator = await simulatorForTest({ reply: { chunks: 500_000 } });
    const response = await post(simulator, { stream: true });
    expect(simulator.requests[0].bytesSent).toBeLessThan(50_000_000);
    await response.body.cancel();
    await vi.waitFor(() => expect(simulator.requests[0].aborted).toBe(true), PATIENT);
  });

  test.each([false, true])('a body can be compressed (stream: %s)', async (stream) => {
    const { headers, text } = await respond({ gzip: true, text: 'packed', chunks: 1 }, { stream });
    expect(headers['content-encoding']).toBe('gzip');
    expect(text).toContain('packed');
  });

  test('a redirect leads to the next reply', async () => {
    const simulator = await simulatorForTest();
    simulator.script({}, { redirect: true });
    expect((await exchange(simulator)).text).toContain(GREETING);
    expect(simulator.totals().statuses).toEqual({ 307: 1, 200: 1 });
  });

  test('an error can echo the key and the prompt', async () => {
    const question = { prompt: 'my secret', init: { headers: { authorization: 'Bearer my-key' } } };
    expect((await respond({ status: 400, echo: true }, question)).text).toMatch(/my-key.*my secret/);
  });

  test('a raw response is sent as it is', async () => {
    const raw = { status: 502, headers: { 'content-type': 'text/html' }, body: ['<h1>', Buffer.from('Bad')] };
    expect(await respond({ raw, headers: { via: 'proxy' } })).toMatchObject({
      status: 502,
      headers: { 'content-type': 'text/html', via: 'proxy' },
      text: '<h1>Bad',
    });
  });
});
