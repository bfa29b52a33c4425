// Each app runs bare and under the preload, and must not be able to tell.
import { createServer } from 'node:http';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { runApp, startApp } from '../support/run-app.js';
import { simulatorForTest } from '../support/simulator.js';

const REPLIES = {
  limited: { rateLimit: 'tokens' },
  wait: { rateLimit: 'tokens', retryAfterMs: 1500 },
  cut: { cut: 'clean' },
  'error frame': { overload: true, in200: true },
  empty: { empty: true },
  stall: { stall: true, chunks: 5, after: 2 },
  gzip: { gzip: true },
};
const QUIET = { RATEWATCH_QUIET: '1' };

async function observe(name, module, preload) {
  const simulator = await simulatorForTest({ reply: ({ prompt }) => REPLIES[prompt] ?? {} });
  simulator.script('twice limited', { rateLimit: 'tokens', times: 2 });
  simulator.script('twice limited again', { rateLimit: 'tokens', times: 2 });
  simulator.script('redirect', { redirect: true });
  const file = fileURLToPath(new URL(`apps/${name}.js`, import.meta.url));
  const app = await runApp({ file, args: [module, JSON.stringify(simulator.urls)], preload, env: QUIET });
  const requests = simulator.requests.map(({ path, headers, rawBody }) => ({
    path,
    headers: Object.entries(headers).filter(([header]) => header !== 'host' && header !== ':authority'),
    body: String(rawBody),
  }));
  const stderr = app.stderr.replace(/node:\d+/g, 'node');
  return { app, seen: { requests, stdout: app.stdout.split('\n'), stderr, code: app.code } };
}

const bothWays = (name, module) =>
  Promise.all([null, 'ratewatch/register'].map((preload) => observe(name, module, preload)));

test.for(['openai', 'openai-v6', 'openai-v5', 'openai-v4'])('%s and Anthropic behave the same', async (module) => {
  const [bare, watched] = await bothWays('sdk-usage', module);
  expect(bare.seen.code).toBe(7);
  expect(watched.seen).toEqual(bare.seen);
  // All but the request for another endpoint, and the one that was redirected.
  expect(watched.app.attempts).toHaveLength(
    bare.seen.requests.filter(({ body }) => body.includes('"model"')).length - 1,
  );
});

test('every way to send and read behaves the same, and is recorded with its tokens', async () => {
  const [bare, watched] = await bothWays('body-usage', '');
  expect(bare.seen.code).toBe(0);
  expect(watched.seen).toEqual(bare.seen);

  const steps = watched.app.events.filter((event) => event.type === 'scope_start').map((event) => event.scope.name);
  expect(
    watched.app.calls.map(({ call, outcome, usage }) => `${call.place.step} ${call.model} ${outcome} ${usage?.output}`),
  ).toEqual(
    steps
      .filter((name) => name.startsWith('call'))
      .map((name) => `${name} ${name.includes('Blob') ? 'unknown' : 'm'} ok 7`),
  );
  expect(watched.app.anomalies).toEqual([]);
});

test.for([
  [
    'a reader',
    `const reader = (await fetch(url, init)).body.getReader(); await reader.read(); globalThis.kept = reader;`,
  ],
  ['a pipe', `(await fetch(url, init)).body.pipeTo(new WritableStream({ write: () => new Promise(() => {}) }));`],
  [
    'node:http',
    `await new Promise((resolve) => process.getBuiltinModule('http').request(url, init, resolve).end(init.body));`,
  ],
])('back-pressure reaches the server through %s', async ([, reading]) => {
  const total = 256 * 1024 * 1024;
  const frame = Buffer.from(`data: {"choices":[{"delta":{"content":"${'x'.repeat(65_000)}"}}]}\n\n`);
  let written = 0;
  const server = createServer((_, response) => {
    response.setHeader('content-type', 'text/event-stream');
    const pump = () => {
      while (written < total && ((written += frame.length), response.write(frame)));
    };
    response.on('drain', pump);
    pump();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => server.close());
  await once(server, 'listening');

  // Two status events are a second of the app's own time, in which an eager reader would have taken far more.
  const app = await runApp({
    source: `
      import { recorded } from '#support/watching.js';
      const url = 'http://127.0.0.1:${server.address().port}/v1/chat/completions';
      const init = { method: 'POST', body: '{"model":"m","stream":true,"messages":[]}' };
      ${reading}
      const since = Date.now();
      await recorded((event) => event.type === 'status' && event.at > since + 500);
      process.exit(0);`,
  });
  expect(app.calls).toHaveLength(1);
  expect(written).toBeLessThan(total / 8);
});

describe('the end of the process', () => {
  async function endings(code, { nodeArgs, signal } = {}) {
    const simulator = await simulatorForTest({ reply: ({ prompt }) => REPLIES[prompt] ?? {} });
    const source = `
      const ask = async (content) => {
        const response = await fetch('${simulator.urls.openai}/chat/completions', { method: 'POST', body: JSON.stringify({ model: 'm', messages: [{ role: 'user', content }] }) });
        if (!response.ok) throw Object.assign(new Error('refused'), { status: response.status });
        return response.json();
      };
      globalThis[Symbol.for('ratewatch.runtime')]?.setOutput('end', { write() {}, close: () => process.getBuiltinModule('fs').writeSync(3, '{"type":"closed"}\\n') });
      await ask('fine');
      ${code}`;
    const [bare, watched] = await Promise.all(
      [null, 'ratewatch/register'].map(async (preload) => {
        const app = startApp({ source, preload, nodeArgs, env: QUIET });
        if (signal) await app.printed('ready').then(() => app.child.kill(signal));
        return app.finished;
      }),
    );
    const seen = ({ code, signal, stdout, stderr }) => ({
      code,
      signal,
      stdout,
      errors: stderr.match(/^.*Error: .*$/gm)?.map((line) => line.replace(/node:\d+/, '')),
    });
    expect(seen(watched)).toEqual(seen(bare));
    expect(watched.events.filter((event) => event.type === 'closed')).toHaveLength(1);
    return watched;
  }

  const LISTENERS = {
    'no listener': '',
    'a rejection listener': `process.on('unhandledRejection', () => console.log('heard', process.listenerCount('unhandledRejection')));`,
    'an exception listener': `process.on('uncaughtException', (error, origin) => console.log(origin));`,
  };
  const modes = ['throw', 'strict', 'warn', 'none', 'warn-with-error-code'];

  test.for(modes.flatMap((mode) => Object.keys(LISTENERS).map((listener) => [mode, listener])))(
    'is the same after an unhandled rejection in %s mode with %s',
    async ([mode, listener]) => {
      const app = await endings(`${LISTENERS[listener]} ask('limited');`, {
        nodeArgs: [`--unhandled-rejections=${mode}`],
      });
      expect(app.anomalies.map(({ kind }) => kind)).toEqual(['orphaned_promise']);
    },
  );

  const alive = `const timer = setInterval(() => {}, 1000); console.log('ready');`;
  test.for([
    ['no handler', alive, 'SIGTERM'],
    [
      'a graceful handler',
      `process.on('SIGTERM', () => (console.log(process.listenerCount('SIGTERM')), clearInterval(timer))); ${alive}`,
      'SIGTERM',
    ],
    [
      'a handler that raises it again',
      `process.once('SIGTERM', () => (clearInterval(timer), process.kill(process.pid, 'SIGTERM'))); ${alive}`,
      'SIGTERM',
    ],
    [
      'a handler that was removed',
      `const f = () => {}; process.on('SIGTERM', f); await 0; process.off('SIGTERM', f); ${alive}`,
      'SIGTERM',
    ],
    ['signal-exit', `(await import('signal-exit')).onExit(() => console.log('cleaned')); ${alive}`, 'SIGTERM'],
    [
      'signal-exit, on Ctrl-C',
      `(await import('signal-exit')).onExit(() => console.log('cleaned')); ${alive}`,
      'SIGINT',
    ],
  ])('is the same after a signal with %s', async ([, code, signal]) => {
    await endings(code, { signal });
  });
});
