import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { CLIENTS } from '../support/clients.js';
import { scratchFolder, startApp } from '../support/run-app.js';
import { simulatorForTest } from '../support/simulator.js';

const APP = join(import.meta.dirname, 'app.js');
const LIMITS = { rpm: 600, rpd: 14_400, tpm: 900_000 };
const [MINUTE, DAY] = [60_000, 86_400_000];
const WAIT_MS = 20;
const TEXT = 'A short answer.';

const requests = { kind: 'requests', limit: LIMITS.rpm, windowMs: MINUTE };
const tokens = { kind: 'tokens', limit: LIMITS.tpm, windowMs: MINUTE };

/** The limits that each provider's headers show on a success. */
const READINGS = {
  openai: [requests, tokens],
  azure: [requests, tokens],
  anthropic: [requests, tokens],
  mistral: [requests, tokens],
  groq: [{ kind: 'requests', limit: LIMITS.rpd, windowMs: DAY }, tokens],
  cohere: [requests],
};

const SCENARIOS = {
  healthy: { statuses: [200], outcome: 'ok' },
  retried: { statuses: [429, 429, 200], outcome: 'ok' },
  refused: { statuses: [429], outcome: 'rate_limited' },
};

/** Mistral hands over a global `Request`, which neither library takes, and `ai` reads only web streams. */
function fetchesFor(name) {
  if (!CLIENTS[name].takesFetch || name === 'mistral' || name === 'fetch') return [undefined];
  // On Node 26, openai 4 hangs with this undici's fetch, watched or not.
  if (name.startsWith('openai-v4') && Number.parseInt(process.versions.node) >= 26) return [undefined, 'node-fetch'];
  return name.startsWith('ai') ? [undefined, 'undici'] : [undefined, 'undici', 'node-fetch'];
}

const CASES = Object.entries(CLIENTS).flatMap(([name, { streams, retries }]) =>
  fetchesFor(name).flatMap((fetch) =>
    (streams ? [false, true] : [false]).flatMap((stream) =>
      ['healthy', retries ? 'retried' : 'refused'].map((scenario) => {
        const model = [name, fetch && `on-${fetch}`, stream && 'streamed', scenario].filter(Boolean).join('-');
        return { name, fetch, stream, scenario, model };
      }),
    ),
  ),
);

async function bundle(format) {
  const outfile = join(scratchFolder(), format === 'esm' ? 'bundle.mjs' : 'bundle.cjs');
  // The CommonJS packages in an ES bundle still call `require` for Node's own modules.
  const requireShim =
    "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);";
  await build({
    entryPoints: [APP],
    outfile,
    format,
    bundle: true,
    minify: true,
    platform: 'node',
    logLevel: 'error',
    banner: { js: format === 'esm' ? requireShim : '' },
  });
  return outfile;
}

/** What the app got and what ratewatch recorded, for one case. */
function observed(run, result, { model }) {
  const ofCase = (events) => events.filter((event) => event.call?.model === model);
  const attempts = ofCase(run.attempts).toSorted((a, b) => a.number - b.number);
  const counts = (usage) => usage && { input: usage.input, output: usage.output ?? 0 };
  return {
    result: result.status ?? result.error ?? result.text.replace(/^\[.*\]$/, TEXT),
    calls: ofCase(run.calls).map(({ call, outcome, attempts, usage }) => ({
      stream: call.stream,
      outcome,
      attempts,
      usage: counts(usage),
    })),
    attempts: attempts.map(({ number, status, outcome, usage }) => ({ number, status, outcome, usage: counts(usage) })),
    waits: attempts.map(({ failure }) => failure?.retryAfterMs),
    limits: (attempts.at(-1)?.limits ?? []).map(({ kind, limit, windowMs, remaining }) => ({
      kind,
      limit,
      windowMs,
      hasRoom: remaining > 0 && remaining <= limit,
    })),
    errors: ofCase(run.anomalies)
      .filter(({ severity }) => severity !== 'info')
      .map(({ kind }) => kind),
  };
}

/** The same, from the simulator's books. */
function expected(simulator, { name, stream, scenario, model }) {
  const { statuses, outcome } = SCENARIOS[scenario];
  const served = simulator.seen({ model });
  const { inputTokens: input, outputTokens: output } = simulator.totals(model);
  const usage = outcome === 'ok' ? { input, output } : undefined;
  expect
    .soft(
      served.map(({ status }) => status),
      model,
    )
    .toEqual(statuses);
  return {
    result: outcome === 'ok' ? TEXT : 429,
    calls: [{ stream, outcome, attempts: statuses.length, usage }],
    attempts: statuses.map((status, index) => ({
      number: index + 1,
      status,
      ...(status === 200 ? { outcome: 'ok', usage } : { outcome: 'rate_limited' }),
    })),
    waits: statuses.map((status) => (status === 200 ? undefined : WAIT_MS)),
    limits: (READINGS[CLIENTS[name].provider] ?? []).map((reading) => ({ ...reading, hasRoom: true })),
    errors: [],
  };
}

test.each([
  ['as ES modules', {}],
  ['as CommonJS', { commonjs: true }],
  ['bundled as an ES module', { format: 'esm' }],
  ['bundled as CommonJS', { format: 'cjs' }],
])(
  'every client, %s, gives the calls, attempts, limits and tokens that were served',
  async (_title, { commonjs, format }) => {
    // A bundled copy of undici goes through nothing that the preload can reach.
    const cases = CASES.filter(({ name, fetch }) => !format || (fetch ?? name) !== 'undici');
    const simulator = await simulatorForTest({ limits: LIMITS, keepRequests: 3 * CASES.length, reply: { text: TEXT } });
    for (const { model, scenario } of cases) {
      const times = SCENARIOS[scenario].statuses.filter((status) => status === 429).length;
      if (times > 0) simulator.script({ model }, { rateLimit: 'requests', retryAfterMs: WAIT_MS, times });
    }

    const app = startApp({ file: format ? await bundle(format) : APP, env: { RATEWATCH_QUIET: '1' } });
    app.child.stdin.end(JSON.stringify({ urls: simulator.urls, commonjs, cases }));
    const run = await app.finished;

    expect(run.code, run.stderr).toBe(0);
    expect.soft(run.stderr).not.toContain('ratewatch: ');
    const results = JSON.parse(run.stdout);
    for (const [index, one] of cases.entries())
      expect.soft(observed(run, results[index], one), one.model).toEqual(expected(simulator, one));
    expect(run.attempts).toHaveLength(simulator.totals().requests);
  },
);
