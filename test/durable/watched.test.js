// With the preload and real SDKs, in real processes.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { runApp, scratchFolder } from '../support/run-app.js';
import { simulatorForTest } from '../support/simulator.js';

const prelude = (simulator) => `
  import { agent, cached, checkpoint, dlq, durable, fallback } from 'ratewatch';
  import { connect } from '#support/clients.js';
  const client = (name) => connect(name, { urls: ${JSON.stringify(simulator.urls)}, maxRetries: 0 });
  const openai = await client('openai');
  const ask = (prompt, more) => openai.ask({ prompt, ...more });
  const out = {};
  process.on('exit', () => console.log(JSON.stringify(out)));`;
const ofType = ({ events }, type) => events.filter((event) => event.type === type);
const kinds = ({ anomalies }) => anomalies.map(({ kind }) => kind);

test.each(['ratewatch/register', null])(
  'fallback knows the limits of each SDK, with the preload %s',
  async (preload) => {
    const simulator = await simulatorForTest();
    const replies = {
      limit: { rateLimit: 'tokens' },
      quota: { quota: 'daily' },
      busy: { overload: true },
      bad: { status: 400 },
    };
    for (const [prompt, reply] of Object.entries(replies)) simulator.script(prompt, { ...reply, times: Infinity });
    const names = ['openai', 'anthropic', 'gemini', 'bedrock', 'mistral', 'cohere', 'ai', 'axios'];
    const source = `${prelude(simulator)}
    for (const name of ${JSON.stringify(names)}) {
      const { ask } = await client(name);
      out[name] = [];
      for (const prompt of ${JSON.stringify(Object.keys(replies))}) {
        const answer = agent(name, () => fallback([() => ask({ prompt }), () => 'fixed']));
        out[name].push(await answer.catch(() => 'thrown'));
      }
    }`;
    const app = await runApp({ source, preload });
    expect(JSON.parse(app.stdout)).toEqual(
      Object.fromEntries(names.map((name) => [name, ['fixed', 'fixed', 'fixed', 'thrown']])),
    );
    expect(kinds(app)).not.toContain('swallowed_error');
    expect(ofType(app, 'fallback').slice(0, 3)).toMatchObject(
      (preload ? ['rate_limited', 'quota_exhausted', 'overloaded'] : []).map((reason) => ({
        from: '#1',
        to: '#2',
        reason,
        place: { agent: 'openai' },
      })),
    );
  },
);

test('cached stores no result built on a cut or empty answer or a swallowed error', async () => {
  const simulator = await simulatorForTest();
  const replies = {
    cut: { cut: 'clean' },
    empty: { empty: true },
    long: { outputLimit: true },
    bad: { status: 400 },
    good: {},
  };
  for (const [prompt, reply] of Object.entries(replies)) simulator.script(prompt, reply);
  simulator.script('stale', {}, { rateLimit: 'requests' });
  const source = `${prelude(simulator)}
    const classify = cached('classify', (prompt) => ask(prompt, { stream: true }).catch(() => 'unknown'));
    for (const prompt of ${JSON.stringify(Object.keys(replies))}) for (let n = 0; n < 3; n++) await classify(prompt);
    const stale = cached('stale', ask, { ttlMs: 0, staleMs: 60_000 });
    out.stale = [await stale('stale'), await agent('reader', () => stale('stale'))];`;
  const app = await runApp({ source });
  expect(Object.keys(replies).map((prompt) => simulator.seen(prompt).length)).toEqual([2, 2, 2, 2, 1]);
  const { stale } = JSON.parse(app.stdout);
  expect(stale[1]).toEqual(stale[0]);
  expect(
    ofType(app, 'cache')
      .slice(-5)
      .map(({ result }) => result),
  ).toEqual(['miss', 'hit', 'hit', 'miss', 'stale_hit']);
  expect(kinds(app)).not.toContain('swallowed_error');
});

test('a stage on a cut stream or a swallowed limit is not done, and another process finishes it', async () => {
  const simulator = await simulatorForTest();
  simulator.script('second cut', { cut: 'clean' });
  simulator.script('second limit', { rateLimit: 'tokens', retryAfterMs: 45_000 });
  simulator.script('second refused', { status: 400 });
  const cwd = scratchFolder();
  const definition = `${prelude(simulator)}
    const job = durable('job', async (id) => {
      await checkpoint('first', () => ask('first ' + id));
      return checkpoint('second', () => agent('writer', () => ask('second ' + id, { stream: true }).catch(() => 'none')));
    });`;
  const first = await runApp({
    cwd,
    source: `${definition}
      for (const id of ['cut', 'limit', 'refused']) out[id] = await job(id, { id }).catch((error) => error.name);
      out.letters = await dlq.list();`,
  });
  const { letters, ...results } = JSON.parse(first.stdout);
  expect(results).toEqual({ cut: 'IncompleteRunError', limit: 'IncompleteRunError', refused: 'none' });
  expect(letters).toMatchObject([
    { id: 'cut', stage: 'second', error: { reason: 'truncated' } },
    { id: 'limit', stage: 'second', error: { reason: 'rate_limited', status: 429, limit: 'tokens' } },
  ]);
  expect(Date.parse(letters[1].retryAt) - Date.parse(letters[1].failedAt)).toBeGreaterThan(30_000);
  expect(first.calls[0].call.place).toMatchObject({ pipeline: 'job', step: 'first' });
  expect(readFileSync(join(cwd, '.ratewatch/.gitignore'), 'utf8')).toBe('*\n');

  // This process runs nothing until it has reported what the last one left.
  const second = await runApp({
    cwd,
    source: `${definition}
      const { activeRuntime } = await import(new URL('../events/runtime.js', import.meta.resolve('ratewatch')));
      const alive = setInterval(() => {}, 1000);
      await new Promise((write) => activeRuntime().setOutput('wait', { write }));
      clearInterval(alive);
      out.summary = await dlq.replay({ concurrency: 1 });`,
  });
  expect(JSON.parse(second.stdout).summary).toMatchObject({ completed: 2 });
  expect(simulator.seen('first')).toHaveLength(3);
  const reports = ofType(second, 'dead_letters');
  expect(reports[0]).toMatchObject({ ...ofType(first, 'dead_letters').at(-1), at: expect.any(Number) });
  expect(reports[0].queues).toEqual([{ name: 'job', depth: 2, oldestAt: Date.parse(letters[0].firstFailedAt) }]);
  expect(reports.at(-1).queues).toEqual([{ name: 'job', depth: 0 }]);
  expect(kinds(second)).toEqual([]);
});

const BOTH = `
  import { cached, durable } from 'ratewatch';
  durable('job', () => 'ran')().catch((error) => error.message).then(console.log)
    .then(cached('ask', () => 'answered')).then(console.log);`;

test.each([
  [{ KUBERNETES_SERVICE_HOST: '127.0.0.1' }, /^On Kubernetes.*Set RATEWATCH_STORE.*\nanswered\n$/],
  [{ AWS_LAMBDA_FUNCTION_NAME: 'f' }, /^On AWS Lambda.*\nanswered\n$/],
  [{ AWS_LAMBDA_FUNCTION_NAME: 'f', RATEWATCH_STORE: 'named.db' }, /^ran\nanswered\n$/],
  [{ RATEWATCH_STORE: 'app.mjs/store.db' }, /^Cannot use the store.*\nanswered\n$/],
  ...['localhost:6379', 'user:secret@cache:6379/2', 'redis:/cache'].map((store) => [
    { RATEWATCH_STORE: store },
    /^RATEWATCH_STORE must be.*\nanswered\n$/,
  ]),
])('with %o, durable runs only on a store that lasts, and cached always answers', async (env, expected) => {
  expect(await runApp({ source: BOTH, env, preload: null })).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(expected),
  });
});

test("without the preload, a provider's message in a stream is not stored either", async () => {
  const simulator = await simulatorForTest({ reply: { in200: true, echo: true } });
  const names = ['openai', 'anthropic', 'groq', 'bedrock'];
  const source = `${prelude(simulator)}
    const job = durable('job', async (name) => (await client(name)).ask({ stream: true }));
    for (const name of ${JSON.stringify(names)}) await job(name).catch(() => {});
    out.messages = (await dlq.list()).map(({ error }) => error.message ?? null);`;
  const app = await runApp({ source, preload: null });
  expect(JSON.parse(app.stdout).messages).toEqual(names.map(() => null));
});

test('importing and defining load no store and make no file', async () => {
  const cwd = scratchFolder();
  writeFileSync(
    join(cwd, 'hooks.mjs'),
    `export function resolve(specifier, context, next) {
      if (/libsql|ioredis/.test(specifier)) throw new Error('loaded ' + specifier);
      return next(specifier, context);
    }`,
  );
  const source = `
    (await import('node:module')).register('./hooks.mjs', import.meta.url);
    const { cached, durable, fallback } = await import('ratewatch');
    durable('job', () => {}), cached('ask', () => {});
    console.log(await fallback([() => 'light']));`;
  expect(await runApp({ cwd, source, preload: null })).toMatchObject({ code: 0, stdout: 'light\n' });
  expect(existsSync(join(cwd, '.ratewatch'))).toBe(false);
});

test.each(['esm', 'cjs'])('works in an app bundled as %s, beside the preload', async (format) => {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, 'out'));
  const file = join(cwd, `out/app.${format === 'esm' ? 'mjs' : 'cjs'}`);
  await build({
    stdin: { contents: BOTH, resolveDir: cwd },
    bundle: true,
    platform: 'node',
    format,
    outfile: file,
    logLevel: 'silent',
  });
  const app = await runApp({ cwd, file });
  expect(app).toMatchObject({ code: 0, stdout: 'ran\nanswered\n' });
  expect(ofType(app, 'cache')).toMatchObject([{ name: 'ask', result: 'miss' }]);
});

test('under protection, our own errors move a fallback and give a dead letter its reason and time', async () => {
  const simulator = await simulatorForTest();
  simulator.script({ model: 'busy' }, { rateLimit: 'requests', retryAfterMs: 1_800_000, times: Infinity });
  simulator.script('cut', { cut: 'clean' });
  const source = `${prelude(simulator)}
    out.answer = await agent('a', () => fallback([() => ask('x', { model: 'busy' }), () => 'fixed']));
    const job = durable('job', ([prompt, more]) => checkpoint('ask', () => ask(prompt, more)));
    await job(['x', { model: 'busy' }]).catch(() => {});
    await job(['cut', { stream: true }]).catch(() => {});
    out.letters = await dlq.list();`;
  const app = await runApp({ source, env: { RATEWATCH_PROTECT: '1' } });
  const { answer, letters } = JSON.parse(app.stdout);
  expect(answer).toBe('fixed');
  expect(letters).toMatchObject([
    { error: { reason: 'rate_limited', name: 'RetryBudgetError' } },
    { error: { reason: 'truncated', name: 'TruncatedStreamError' } },
  ]);
  expect(Date.parse(letters[0].retryAt) - Date.now()).toBeGreaterThan(1_500_000);
  expect(kinds(app)).not.toContain('swallowed_error');
});

test('the next item of a loop does not make up for a swallowed limit, but a retry or another model does', async () => {
  const simulator = await simulatorForTest();
  for (const prompt of ['loop 1', 'step 1', 'retry', 'other']) simulator.script(prompt, { rateLimit: 'tokens' });
  const source = `${prelude(simulator)}
    const quietly = (prompt) => ask(prompt).catch(() => 'missing');
    const stages = {
      loop: async () => [await quietly('loop 1'), await quietly('loop 2')],
      step: async () => [await agent('a', () => quietly('step 1')), await ask('step 2', { model: 'another' })],
      retry: () => ask('retry').catch(() => ask('retry')),
      other: () => ask('other').catch(() => ask('other', { model: 'another' })),
    };
    const job = durable('job', (name) => checkpoint('stage', stages[name]));
    for (const name in stages) await job(name, { id: name }).catch(() => {});
    out.dead = (await dlq.list()).map(({ id }) => id).sort();`;
  expect(JSON.parse((await runApp({ source })).stdout).dead).toEqual(['loop', 'step']);
});
