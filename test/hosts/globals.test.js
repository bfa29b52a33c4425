// Apps and libraries that replace, or act on, the same globals as we do.
import { describe, expect, test } from 'vitest';
import { CALL } from '../telemetry/set-up.js';
import { ANSWER, IMPORT, setUpHost, WORK, WORK_RESULT } from './support.js';

const ASK = `
  const ask = async (fetch = globalThis.fetch) => {
    const body = JSON.stringify({ model: 'gpt-5', messages: [{ role: 'user', content: 'hello' }] });
    const response = await fetch(process.env.BASE_URL + '/chat/completions', { method: 'POST', body });
    return (await response.json()).choices[0].message.content;
  };
`;
const DISABLED = { env: { RATEWATCH_DISABLED: '1' } };
const outcomes = (sink) => sink.spansNamed(CALL).map((span) => span.attributes['ratewatch.call.outcome']);

test("node:test's mock timers neither stop nor move ours, and a day's jump raises nothing", async () => {
  const { compare, sink } = await setUpHost();
  const app = await compare({
    'app.mjs': `${ASK}
      import { mock } from 'node:test';
      import nodeFetch from 'node-fetch';
      import { flush, pipeline } from 'ratewatch';
      mock.timers.enable({ now: 0 });
      await pipeline('job', async () => {
        console.log(await ask(nodeFetch));
        mock.timers.runAll();
        console.log(Date.now());
        mock.timers.tick(86_400_000);
      });
      await flush();
      process.kill(process.pid, 'SIGKILL');`,
  });
  expect(app.stdout).toBe(`${ANSWER}\n0\n`);
  expect(outcomes(sink)).toEqual(['ok']);
  expect(sink.total('ratewatch.anomalies')).toBe(0);
  for (const span of sink.spans) expect(Math.abs(span.endMs - Date.now())).toBeLessThan(3_600_000);
});

describe('a mocked fetch', () => {
  test('gets the same arguments, may give anything, and can be restored', async () => {
    const { compare, sink } = await setUpHost();
    const app = await compare({
      'app.mjs': `${ASK}
        import { mock } from 'node:test';
        import OpenAI from 'openai';
        const answer = { choices: [{ message: { content: 'mocked' }, finish_reason: 'stop' }] };
        const bare = { ok: true, status: 200, json: async () => answer, text: async () => JSON.stringify(answer) };
        const headers = new Headers({ 'content-type': 'application/json' });
        for (const double of [async () => Response.json(answer), () => Response.json(answer), async () => ({ ...bare, headers })]) {
          const mocked = mock.method(globalThis, 'fetch', double);
          const client = new OpenAI({ baseURL: process.env.BASE_URL, apiKey: 'test' });
          const { choices } = await client.chat.completions.create({ model: 'gpt-5', messages: [] });
          console.log(choices[0].message.content, await ask(), client.fetch === mocked);
          console.log(mocked.mock.calls.map(({ arguments: [, init] }) => [Object.keys(init), init.body]));
          mocked.mock.restore();
        }
        console.log(await ask());`,
    });
    expect(app.stdout.match(/mocked mocked true/g)).toHaveLength(3);
    // The SDK's hook sees its own calls to a mock. The app's own go round us, until the mock is gone.
    expect(outcomes(sink)).toEqual(['ok', 'ok', 'unread', 'ok']);
    expect(sink.total('ratewatch.anomalies')).toBe(0);
  });

  test('that wraps ours, and waits before it calls it, is one call', async () => {
    const { compare, expectWork } = await setUpHost();
    await compare({
      'app.mjs': `${WORK}
        const inner = fetch;
        globalThis.fetch = async (...args) => inner(await new Request(...args));
        console.log(await work('main'));`,
    });
    expectWork(['main']);
  });
});

test('a fetch that was there first, and is built on node:http, is counted once', async () => {
  const { compare, expectWork } = await setUpHost();
  const files = {
    'app.mjs': `${WORK} console.log(await work('main'));`,
    'polyfill.mjs': `globalThis.fetch = (await import('node-fetch')).default;`,
  };
  const nodeArgs = ['--import', './polyfill.mjs'];
  const app = await compare(files, { nodeArgs: [...nodeArgs, ...IMPORT] }, { nodeArgs });
  expect(app.stdout).toBe(`${WORK_RESULT}\n`);
  expectWork(['main']);
});

test('bodies are read where a partial polyfill has parted the global readers from ReadableStream', async () => {
  const { compare, expectWork } = await setUpHost();
  const app = await compare({
    'app.mjs': `${WORK}
      globalThis.ReadableStreamDefaultReader = class { read() {} cancel() {} releaseLock() {} };
      delete globalThis.ReadableStreamBYOBReader;
      console.log(await work('main'));`,
  });
  expect(app.stdout).toBe(`${WORK_RESULT}\n`);
  expectWork(['main']);
});

test('without a global fetch, other transports are watched', async () => {
  const { compare, sink } = await setUpHost();
  const files = {
    'app.mjs': `${ASK} delete globalThis.fetch;
      await import('ratewatch/register');
      console.log(typeof fetch, await ask((await import('node-fetch')).default));`,
  };
  expect((await compare(files, {}, DISABLED)).stdout).toBe(`undefined ${ANSWER}\n`);
  expect(outcomes(sink)).toEqual(['ok']);
});

test('a signal-exit that loaded first does not hide the exit', async () => {
  const { compare, sink } = await setUpHost();
  const files = {
    'app.mjs': `${ASK} import { onExit } from 'signal-exit';
      import 'ratewatch/register';
      onExit(() => console.log('cleaned'));
      await ask();`,
  };
  expect((await compare(files, {}, DISABLED)).stdout).toBe('cleaned\n');
  expect(outcomes(sink)).toEqual(['ok']);
});

test("an app's own process.emit('SIGTERM') kills nothing, and reaches its handler once", async () => {
  const { compare } = await setUpHost();
  const app = await compare({
    'app.mjs': `${ASK} await ask();
      process.emit('SIGTERM');
      process.on('SIGTERM', () => console.log('handled'));
      process.emit('SIGTERM', 'SIGTERM');
      console.log(await ask());`,
  });
  expect(app).toMatchObject({ code: 0, stdout: `handled\n${ANSWER}\n` });
});

test('a pipeline that exits is not stuck because the event loop once ran empty', async () => {
  const { compare, sink } = await setUpHost();
  await compare({
    'app.mjs': `${ASK} import { pipeline } from 'ratewatch';
      process.once('beforeExit', () => pipeline('late', () => ask().then(() => process.exit())));`,
  });
  expect(outcomes(sink)).toEqual(['ok']);
  expect(sink.total('ratewatch.anomalies')).toBe(0);
});
