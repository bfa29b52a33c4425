import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { build } from 'esbuild';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ROOT, runApp, scratchFolder } from '../support/run-app.js';
import { simulatorForTest } from '../support/simulator.js';

const limited = { rateLimit: 'tokens' };

/** Runs `code` with an `openai` client, as it is or bundled, where no hook reaches the SDK. */
async function run(bundled, replies, code) {
  const simulator = await simulatorForTest();
  if (replies.length > 0) simulator.script({}, ...replies);
  const source = `
    import OpenAI from 'openai';
    import { agent } from 'ratewatch';
    const baseURL = '${simulator.urls.openai}';
    const client = new OpenAI({ baseURL, apiKey: 'key' });
    const body = { model: 'm', messages: [{ role: 'user', content: 'same' }] };
    const ask = (options) => client.chat.completions.create(body, options).then(() => 'ok', (error) => error.constructor.name);
    ${code}`;
  const outfile = join(scratchFolder(), 'bundle.mjs');
  const options = { bundle: true, platform: 'node', format: 'esm', packages: 'bundle', logLevel: 'silent', outfile };
  if (bundled) await build({ stdin: { contents: source, resolveDir: ROOT }, ...options });
  const app = await runApp(bundled ? { file: outfile } : { source });
  expect(app.code, app.stderr).toBe(0);
  return {
    ...app,
    summary: app.calls.map(({ outcome, attempts }) => `${outcome} x${attempts}`),
    raised: app.anomalies.map(({ kind, severity }) => `${kind} ${severity}`),
  };
}

describe.for([
  ['with the hook', false],
  ['bundled', true],
])('%s', ([, bundled]) => {
  test('separate calls with equal bodies stay apart', async () => {
    const app = await run(bundled, [limited], `await ask({ maxRetries: 0 }); await ask({ maxRetries: 0 });`);
    expect([app.summary, app.raised]).toEqual([['rate_limited x1', 'ok x1'], []]);
  });

  test('twins that retry at once are two calls', async () => {
    const app = await run(bundled, [limited, limited], `await Promise.all([ask(), ask()]);`);
    expect(app.summary).toEqual(['ok x2', 'ok x2']);
    expect(app.calls.map((call) => !!call.inferred)).toEqual([bundled, bundled]);
  });

  test("a 429 and then the SDK's own timeouts is a masked limit", async () => {
    const app = await run(
      bundled,
      [{}, limited, { hang: true, times: 2 }],
      `await ask(); await agent('a', () => client.chat.completions.create(body, { timeout: 1500, maxRetries: 1 })).catch(() => {});`,
    );
    expect([app.summary, app.raised]).toEqual([['ok x1', 'timeout x2'], ['masked_rate_limit error']]);
    expect(app.anomalies[0].message).toBe('timed out, but the cause was a token rate limit (429, told to wait 50 ms)');
  });

  test('a timeout with no limit behind it raises nothing', async () => {
    const app = await run(bundled, [{ hang: true, times: 2 }], `await ask({ timeout: 100, maxRetries: 1 });`);
    expect([app.calls.map((call) => call.attempts), app.raised]).toEqual([[2], []]);
  });

  test('spent credit is told from a short limit, though the SDK discards the body', async () => {
    const app = await run(bundled, [{ quota: 'spend' }], `await ask();`);
    expect(app.attempts.map((attempt) => attempt.outcome)).toEqual(['quota_exhausted', 'ok']);
    expect(app.raised).toContain('quota_exhausted error');
  });

  test('an abort during the wait is a warning', async () => {
    const app = await run(
      bundled,
      [{ ...limited, retryAfterMs: 30_000 }],
      `const controller = new AbortController();
      globalThis[Symbol.for('ratewatch.runtime')].setOutput('cue', { write: ({ type }) => type === 'attempt' && setImmediate(() => controller.abort()) });
      await ask({ signal: controller.signal });`,
    );
    expect([app.summary, app.raised]).toEqual([['cancelled x1'], ['masked_rate_limit warning']]);
  });
});

test('a retry after the body of a 200 stalls belongs to the same call', async () => {
  const app = await run(false, [{}, { stall: true }], `await ask(); await ask({ timeout: 1500 });`);
  expect(app.summary).toEqual(['ok x1', 'ok x2']);
  expect(app.attempts.map(({ status, outcome }) => `${status} ${outcome}`)).toEqual([
    '200 ok',
    '200 timeout',
    '200 ok',
  ]);
});

test("Node's header timeout, ahead of the SDK's, is a timeout with the limit behind it", async () => {
  const app = await run(
    false,
    [{}, limited, { hang: true }],
    `const { Agent, fetch } = await import('undici');
    const impatient = new OpenAI({ baseURL, apiKey: 'key', maxRetries: 1, fetch, fetchOptions: { dispatcher: new Agent({ headersTimeout: 1000 }) } });
    await ask();
    await impatient.chat.completions.create(body).catch(() => {});`,
  );
  expect(app.calls[1].failure).toEqual({ class: 'timeout', code: 'UND_ERR_HEADERS_TIMEOUT' });
  expect(app.raised).toEqual(['masked_rate_limit error']);
});

test('a wait of days is reported while the SDK sleeps it out', async () => {
  const app = await run(
    false,
    [{ ...limited, retryAfterMs: 3 * 86_400_000 }],
    `const { Anthropic } = await import('@anthropic-ai/sdk');
    const { recorded } = await import('#support/watching.js');
    new Anthropic({ baseURL: new URL(baseURL).origin, apiKey: 'key' }).messages.create({ ...body, max_tokens: 5 });
    await recorded((event) => event.type === 'anomaly');
    process.exit(0);`,
  );
  expect(app.raised).toEqual(['quota_exhausted error']);
  expect(app.anomalies[0].message).toContain('told to wait 3 days');
});

test("an app's own retry loop is one inferred call, and hides nothing", async () => {
  const app = await run(
    false,
    [limited, limited],
    `const post = () => fetch(baseURL + '/chat/completions', { method: 'POST', body: JSON.stringify(body) });
    let response;
    do response = await post(); while (!response.ok);
    await response.json();`,
  );
  expect([app.summary, app.raised, app.calls[0].inferred]).toEqual([['ok x3'], [], true]);
});

test('a fetch that never touches the network is recorded, and one that retries by itself shows each request', async () => {
  const app = await run(
    false,
    [limited],
    `const answer = { choices: [{ message: { content: 'hi' }, finish_reason: 'stop' }], usage: { prompt_tokens: 3, completion_tokens: 1 } };
    const retrying = (...args) => fetch(...args).then((response) => (response.ok ? response : fetch(...args)));
    for (const own of [async () => Response.json(answer), retrying]) await new OpenAI({ baseURL, apiKey: 'key', fetch: own }).chat.completions.create(body);`,
  );
  expect(app.summary).toEqual(['ok x1', 'ok x2']);
  expect(app.calls[0].usage).toEqual({ input: 3, output: 1 });
});

test('a redirect that the client follows itself is one attempt', async () => {
  const app = await run(
    false,
    [{ redirect: true }],
    `await (await import('axios')).default.post(baseURL + '/chat/completions', body, { proxy: false });`,
  );
  expect(app.summary).toEqual(['ok x1']);
});

test('junk headers and a 100 MB line reach the app whole, in bounded memory', async () => {
  const megabyte = Buffer.alloc(1024 * 1024, 'x');
  const server = createServer(async (_, response) => {
    response.writeHead(200, {
      'content-type': 'text/event-stream',
      'x-ratelimit-limit-tokens': '-1',
      'x-ratelimit-remaining-tokens': '<html>',
      'retry-after': 'soon',
    });
    response.write('data: ');
    for (let sent = 0; sent < 100; sent++) if (!response.write(megabyte)) await once(response, 'drain');
    response.end();
  }).listen(0, '127.0.0.1');
  onTestFinished(() => server.close());
  await once(server, 'listening');
  const app = await runApp({
    nodeArgs: ['--expose-gc'],
    source: `
      const response = await fetch('http://127.0.0.1:${server.address().port}/v1/chat/completions', { method: 'POST', body: '{"model":"m","stream":true,"messages":[]}' });
      let size = 0, held;
      for await (const chunk of response.body) {
        size += chunk.length;
        if (size > 95 * 2 ** 20 && !held) gc(), await new Promise(setImmediate), gc(), (held = process.memoryUsage());
      }
      console.log(JSON.stringify({ size, heldMb: (held.heapUsed + held.arrayBuffers) / 2 ** 20 }));`,
  });
  const { size, heldMb } = JSON.parse(app.stdout);
  expect(size).toBe(100 * megabyte.length + 6);
  expect(heldMb).toBeLessThan(60);
  expect(app.attempts[0].limits).toBeUndefined();
  expect(app.stderr).not.toContain('internal');
});

test('a large request gives the same facts with the hook, which spares the walk, as without', async () => {
  const code = `
    const messages = [{ role: 'user', content: 'Say "model": "other". '.repeat(5000) }];
    for await (const _ of await client.chat.completions.create({ messages, max_tokens: 70, model: 'large', stream: true }));`;
  const [hooked, bundled] = await Promise.all([run(false, [], code), run(true, [], code)]);
  const facts = ({ calls: [{ call, estimated }] }) => [call.model, call.stream, call.maxTokens, estimated.input];
  expect(facts(hooked)).toEqual(['large', true, 70, facts(bundled)[3]]);
  expect(facts(hooked)[3]).toBeGreaterThan(20_000);
});
