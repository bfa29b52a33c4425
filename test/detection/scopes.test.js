import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Troubles } from '../../dist/tracking/troubles.js';
import { runApp, scratchFolder } from '../support/run-app.js';
import { simulatorForTest } from '../support/simulator.js';

const REPLIES = {
  limit: { rateLimit: 'tokens' },
  slowLimit: { rateLimit: 'tokens', delayMs: 30 },
  longLimit: { rateLimit: 'tokens', retryAfterMs: 30_000 },
  cut: { cut: 'clean' },
  empty: { empty: true },
  hang: { hang: true },
};

/** Runs `code` with `ask(prompt)` at hand, where the prompt picks the provider's reply. */
async function run(code, { client = 'openai', maxRetries = 0, ...options } = {}) {
  const simulator = await simulatorForTest({ reply: ({ prompt }) => REPLIES[prompt] ?? {} });
  const source = `
    import { agent, pipeline, step } from 'ratewatch';
    import { connect } from '#support/clients.js';
    import { placeOf, recorded } from '#support/watching.js';
    const client = await connect('${client}', { urls: ${JSON.stringify(simulator.urls)}, maxRetries: ${maxRetries} });
    const ask = (prompt, more) => client.ask({ prompt, ...more });
    const caught = (promise, value) => promise.catch(() => value);
    ${code}`;
  const app = await runApp({ source, ...options });
  expect(app.stderr).not.toMatch(/ratewatch: internal|SyntaxError|ReferenceError/);
  const where = ({ pipeline, agent, step }) => [pipeline, agent, step].filter(Boolean).join('/');
  return { ...app, raised: app.anomalies.map(({ kind, place }) => `${kind} ${where(place)}`).sort() };
}

describe.for(['openai', 'gemini', 'mistral', 'bedrock', 'fetch', 'axios'])('with %s', (client) => {
  test('a swallowed error and a null result are raised once, at the innermost place, with their cause', async () => {
    const app = await run(
      `await pipeline('p', async () => {
        await agent('in-step', async () => (await step('s', () => caught(ask('limit'), 'made up')), 'text'));
        await agent('rethrown', () => caught(step('s', () => ask('limit')), 'made up'));
        await agent('outer', () => agent('null', () => caught(ask('limit'), null)));
        await agent('fields', () => caught(ask('limit'), { summary: '', facts: [] }));
        await agent('empty', () => ask('empty'));
        await agent('cut', async () => (await ask('cut', { stream: true }), await ask('fine'), undefined));
      });`,
      { client },
    );
    expect(app.raised).toEqual([
      'empty_response p/empty',
      'null_result p/cut',
      'null_result p/empty',
      'null_result p/fields',
      'null_result p/null',
      'swallowed_error p/fields',
      'swallowed_error p/in-step/s',
      'swallowed_error p/null',
      'swallowed_error p/rethrown',
      'truncated_stream p/cut',
    ]);
    const nullResult = app.anomalies.find(({ kind, place }) => kind === 'null_result' && place.agent === 'null');
    expect(nullResult.cause).toMatchObject({ class: 'rate_limited', status: 429 });
  });

  test('handled failures and healthy empty results raise nothing', async () => {
    const app = await run(
      `await caught(pipeline('rethrown', () => agent('a', () => step('s', () => ask('limit')))));
      await agent('recovered', () => ask('limit').catch(() => ask('fine')));
      await agent('recovered below', async () => void (await caught(step('1', () => ask('limit'))), await step('2', () => ask('fine'))));
      await agent('good calls', async () => (await ask('fine'), {}));
      await agent('aborted', () => {
        const controller = new AbortController();
        const asked = ask('hang', { signal: controller.signal });
        return caught(ask('fine').then(() => (controller.abort(), asked)), null);
      });
      let background;
      await agent('background', () => void (background = ask('fine')));
      await background;
      for await (const _ of await agent('handed out', () => client.stream({ prompt: 'fine' })));
      process.exit(0);`,
      { client },
    );
    expect(app.raised).toEqual([]);
    const results = app.events.filter((event) => event.type === 'scope_end' && event.scope.kind === 'agent');
    expect(Object.fromEntries(results.map(({ scope, result }) => [scope.name, result]))).toEqual({
      a: 'error',
      recovered: 'ok',
      'recovered below': 'null',
      'good calls': 'null',
      aborted: 'null',
      background: 'null',
      'handed out': 'ok',
    });
  });

  test('an unhandled rejection is an orphan, and still crashes the app', async () => {
    const app = await run(`await agent('a', () => { ask('limit'); return new Promise(() => {}); });`, { client });
    expect([app.code, app.raised]).toEqual([1, ['orphaned_promise a']]);
  });
});

test('a call that a top-level await throws is no orphan', async () => {
  const app = await run(`await ask('limit');`);
  expect([app.code, app.calls.map((call) => call.outcome), app.raised]).toEqual([1, ['rate_limited'], []]);
});

test('a call that outlives its scope and fails is one orphan, handled or not', async () => {
  const app = await run(`
    const unhandled = new Promise((resolve) => process.on('unhandledRejection', resolve));
    let handled;
    await agent('handled', () => { handled = caught(ask('slowLimit')); return 'done'; });
    await agent('unhandled', () => { ask('slowLimit'); return 'done'; });
    await Promise.all([handled, unhandled]);`);
  expect(app.raised).toEqual(['orphaned_promise handled', 'orphaned_promise unhandled']);
});

test('an un-awaited call that the exit cuts off is an orphan, and an awaited one is not', async () => {
  const app = await run(`
    agent('dropped', () => { ask('hang'); return 'done'; });
    agent('awaited', () => ask('hang'));
    await ask('fine');
    process.exit(3);`);
  expect([app.code, app.raised]).toEqual([3, ['orphaned_promise dropped']]);
  expect(app.calls.map((call) => call.outcome)).toEqual(['ok', 'interrupted', 'interrupted']);
});

test('an orphan that the exit finds waiting out a limit carries that limit', async () => {
  const app = await run(
    `await agent('a', () => Promise.race([ask('longLimit'), recorded((event) => event.type === 'attempt')]));
    process.exit(0);`,
    { maxRetries: 1 },
  );
  expect(app.anomalies).toMatchObject([{ kind: 'orphaned_promise', cause: { class: 'rate_limited', status: 429 } }]);
  expect(app.anomalies[0].message).toContain('while held up by a token rate limit');
});

test('a failure beside a success that began with it is still swallowed', async () => {
  const app = await run(`await agent('a', () => Promise.allSettled([ask('limit'), ask('fine')]));`);
  expect(app.raised).toEqual(['swallowed_error a']);
});

test('a server started in a scope does not orphan the calls that it makes later', async () => {
  const cwd = scratchFolder();
  writeFileSync(
    join(cwd, 'clock.cjs'),
    'const real = Date.now; Date.now = () => real() + (globalThis.skippedMs ?? 0);',
  );
  const app = await run(
    `import { once } from 'node:events';
    import { createServer } from 'node:http';
    const server = await step('boot', async () => {
      const server = createServer((_, response) => ask('limit').catch(() => response.writeHead(502).end()));
      await once(server.listen(0, '127.0.0.1'), 'listening');
      return server;
    });
    globalThis.skippedMs = 60_000;
    await fetch('http://127.0.0.1:' + server.address().port);
    process.exit(0);`,
    { cwd, nodeArgs: ['--require', './clock.cjs'] },
  );
  expect([app.calls.map((call) => call.outcome), app.raised]).toEqual([['rate_limited'], []]);
});

test.for(['fetch', 'undici', 'node-fetch'])(
  'a failed response of %s that a step returns is for its caller to settle',
  async (from) => {
    const simulator = await simulatorForTest({ reply: ({ prompt }) => REPLIES[prompt] ?? {} });
    const app = await runApp({
      source: `
      import { agent, step } from 'ratewatch';
      ${{ fetch: '', undici: "import { fetch } from 'undici';", 'node-fetch': "import fetch from 'node-fetch';" }[from]}
      const post = (content) => step('post', () => fetch('${simulator.urls.openai}/chat/completions', {
        method: 'POST',
        body: JSON.stringify({ model: 'm', messages: [{ role: 'user', content }] }),
      }));
      await agent('checks', async () => (await post('limit')).ok || (await post('fine')).json());
      await agent('ignores', async () => (await post('limit')).json());`,
    });
    expect(app.anomalies.map(({ kind, place }) => [kind, place.agent, place.step])).toEqual([
      ['swallowed_error', 'ignores', undefined],
    ]);
  },
);

test.for([
  ['its hedge', 500, 'same', 0],
  ['an equal request that began with it', 5, 'same', 1],
  ['another request that overlapped it', 500, 'other', 1],
])('a failure, then an answer to %s', ([, startedAt, request, standing]) => {
  const troubles = new Troubles();
  troubles.add({ fingerprint: 'same', call: { outcome: 'error', call: { startedAt: 0 }, endedAt: 1000 } });
  troubles.answered({ startedAt, matches: (fingerprint) => fingerprint === request });
  expect(troubles.standing()).toHaveLength(standing);
});

test('a call that fails while its hedge is streaming is not swallowed', async () => {
  const replies = [
    { status: 500, delayMs: 1500 },
    { after: 1, stall: true },
  ];
  const simulator = await simulatorForTest({ reply: () => replies.shift() });
  const app = await runApp({
    source: `
      import { setTimeout as sleep } from 'node:timers/promises';
      import OpenAI from 'openai';
      import { agent } from 'ratewatch';
      const client = new OpenAI({ baseURL: '${simulator.urls.openai}', apiKey: 'test', maxRetries: 0 });
      const open = () => client.responses.create({ model: 'm', input: 'hello', stream: true });
      await agent('a', async () => {
        const first = open();
        for await (const event of await Promise.any([first, sleep(700).then(open)])) return await first.catch(() => event.type);
      });`,
  });
  expect(app.calls.map((call) => call.outcome).sort()).toEqual(['cancelled', 'error']);
  expect(app.anomalies).toEqual([]);
});

test('the loser of a race is an orphan if it is left to fail, and one of `Promise.any` that fails first is swallowed', async () => {
  const app = await run(`
    let loser;
    await agent('race', () => Promise.race([(loser = ask('slowLimit')), 'in time']));
    await caught(loser);
    await agent('any', () => {
      const [first, second] = [ask('limit'), ask('fine')];
      return Promise.any([first, caught(first).then(() => second)]);
    });`);
  expect(app.raised).toEqual(['orphaned_promise race', 'swallowed_error any']);
});

test('a cut stream is made up for by asking the same again', async () => {
  const simulator = await simulatorForTest();
  simulator.script({}, { cut: 'clean' });
  const app = await runApp({
    source: `
      import { agent } from 'ratewatch';
      import { connect } from '#support/clients.js';
      const client = await connect('openai', { urls: ${JSON.stringify(simulator.urls)} });
      await agent('a', async () => { await client.ask({ stream: true }); await client.ask({ stream: true }); });`,
  });
  expect(app.anomalies.map(({ kind }) => kind)).toEqual(['truncated_stream']);
});

test('Bedrock throttled three times, then swallowed', async () => {
  const app = await run(`await agent('a', () => caught(ask('limit'), 'made up'));`, {
    client: 'bedrock',
    maxRetries: 2,
  });
  expect(app.raised).toEqual(['swallowed_error a']);
  expect(app.anomalies[0].message).toContain('a token rate limit (3 x 429');
});

describe('a stuck pipeline', () => {
  test('is reported while it lasts, once, and failed attempts are no progress', async () => {
    const app = await run(`
      let stuck;
      recorded((event) => event.kind === 'stuck_pipeline').then(() => (stuck = true));
      await caught(ask('limit'));
      await caught(pipeline('outer', { stuckMs: 200 }, () => pipeline('loop', { stuckMs: 200 }, async () => {
        do await caught(agent('a', () => ask('limit'))); while (!stuck);
        throw new Error('gave up');
      })));`);
    expect(app.raised).toEqual(['stuck_pipeline loop']);
    expect(app.anomalies[0].cause.class).toBe('rate_limited');
  });

  test('is reported when the event loop runs empty, with the exit status unchanged', async () => {
    const app = await run(`await pipeline('p', () => new Promise(() => {}));`);
    expect([app.code, app.raised]).toEqual([13, ['stuck_pipeline p']]);
  });

  test('is not one that the app exits from', async () => {
    const app = await run(`await pipeline('p', async () => process.exit(0));`);
    expect(app.raised).toEqual([]);
    expect(app.events.find((event) => event.type === 'scope_end').result).toBe('interrupted');
  });
});

describe('the line on stderr', () => {
  const failing = `for (let i = 0; i < 3; i++) await pipeline('p', () => agent('researcher', () => step('search', () => caught(ask('limit'), 'x'))));`;
  const lines = (app) => app.stderr.split('\n').filter((line) => /^ratewatch (error|warning)/.test(line));

  test('says where, why and what to do, and folds repeats', async () => {
    const [first, folded, ...rest] = lines(await run(failing));
    expect(first).toBe(
      'ratewatch error swallowed_error: p/researcher/search: the step returned normally, although a call to test-model failed on ' +
        'a token rate limit (429, told to wait 50 ms). Rethrow the error, or make the fallback explicit with fallback().',
    );
    expect(folded).toContain('swallowed_error (2 more): p/researcher/search');
    expect(rest).toEqual([]);
  });

  test('is silent when quiet, though the anomaly is recorded', async () => {
    const app = await run(failing, { env: { RATEWATCH_QUIET: '1' } });
    expect([app.stderr, app.anomalies.length]).toEqual(['', 3]);
  });

  test('keeps a name with escapes as text', async () => {
    const app = await run(String.raw`await agent('a\u001b[2J\nb', () => ask('empty'));`);
    expect(lines(app)[0]).toContain('a\uFFFD[2J\uFFFDb');
    expect(app.stderr).not.toContain('\u001b');
  });
});

test('`ignore` mutes a kind, an agent, or a kind for one agent', async () => {
  const cwd = scratchFolder();
  const rules = '[{ kind: swallowed_error }, { agent: muted }, { kind: empty_response, agent: titler }]';
  writeFileSync(join(cwd, 'ratewatch.yaml'), `ignore: ${rules}`);
  const app = await run(
    `await agent('a', () => caught(ask('limit'), 'x'));
    for (const name of ['muted', 'titler', 'other']) await agent(name, () => ask('empty'));`,
    { cwd },
  );
  expect(app.raised).toEqual(['empty_response other', 'null_result other', 'null_result titler']);
});
