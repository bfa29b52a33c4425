import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { expect } from 'vitest';
import { runApp, scratchFolder } from '#support/run-app.js';
import { simulatorForTest } from '#support/simulator.js';

/** Words in a prompt choose the reply. */
function scriptedByPrompt() {
  const limited = new Set();
  return ({ model, prompt, rawBody }) => {
    const tools = /use:([\w,]+)/.exec(prompt)?.[1].split(',');
    const usedTools = /function_call_output|"role":"tool"/.test(rawBody);
    if (tools && !usedTools) return { toolCall: tools.map((name) => ({ name, arguments: { input: 'go' } })) };
    if (prompt.includes('LIMITED') && !limited.has(model)) return (limited.add(model), { rateLimit: 'tokens' });
    if (prompt.includes('REFUSED') && !model.endsWith('+spare')) return { rateLimit: 'tokens' };
    if (prompt.includes('WAIT')) return { rateLimit: 'tokens', retryAfterMs: 3000 };
    if (prompt.includes('CUT')) return { cut: 'clean', after: prompt.includes('AT ONCE') ? 0 : 1 };
    if (prompt.includes('EMPTY')) return { empty: true };
    if (prompt.includes('LONG OBJECT')) return { text: JSON.stringify({ words: 'word'.repeat(3000) }), chunks: 3000 };
    if (prompt.includes('OBJECT')) return { text: JSON.stringify({ words: 'a few' }) };
    if (prompt.includes('ENDLESS')) return { chunks: 3000, after: 2999, stall: true };
    if (prompt.includes('LONG')) return { chunks: 3000 };
    if (prompt.includes('HANG')) return { hang: true };
    return {};
  };
}

const BUILDS = {
  commonjs: { name: 'app.cjs', format: 'cjs', packages: 'external' },
  bundled: {
    name: 'app.mjs',
    format: 'esm',
    minify: true,
    banner: {
      js: "import { createRequire as requireFor } from 'node:module'; const require = requireFor(import.meta.url);",
    },
  },
};

async function appFile(app, as) {
  const source = fileURLToPath(new URL(`apps/${app}.js`, import.meta.url));
  if (!as) return source;
  const { name, ...options } = BUILDS[as];
  const outfile = join(scratchFolder(), name);
  await build({ entryPoints: [source], outfile, bundle: true, platform: 'node', logLevel: 'error', ...options });
  return outfile;
}

export const ok = (...items) => items.map((item) => `${item} ok`);

const pathOf = ({ pipeline, agent, step }) => [pipeline, agent, step].map((name) => name ?? '-').join('/');

/** Each case asks for a model of its own name, by which its events are told from the rest. */
function byCase(names, { events, calls, anomalies }) {
  const caseOf = ({ model }) => model.split('+')[0];
  const runs = new Map(calls.map(({ call }) => [call.place.runId, caseOf(call)]));
  const cases = Object.fromEntries(names.map((name) => [name, { calls: [], scopes: [], anomalies: [] }]));
  for (const { call, outcome, attempts, inferred } of calls) {
    const tries = attempts > 1 ? ` x${attempts}${inferred ? '?' : ''}` : '';
    cases[caseOf(call)].calls.push(`${pathOf(call.place)} ${outcome}${tries}`);
  }
  for (const { scope, result } of events.filter((event) => event.type === 'scope_end'))
    cases[runs.get(scope.place.runId)]?.scopes.push(`${scope.kind} ${scope.name} ${result}`);
  for (const { kind, place, call } of anomalies)
    cases[call ? caseOf(call) : runs.get(place.runId)].anomalies.push(`${kind} ${pathOf(place)}`);
  for (const lists of Object.values(cases)) for (const list of Object.values(lists)) list.sort();
  return cases;
}

/** Runs these cases of an app at once, in one process. `as` builds it as `commonjs` or `bundled` first. */
export async function runCases(app, names, { as, env, ...options } = {}) {
  const simulator = await simulatorForTest({ reply: scriptedByPrompt() });
  const result = await runApp({
    file: await appFile(app, as),
    args: names,
    env: { MODEL_URL: simulator.urls.openai, RATEWATCH_QUIET: '1', MASTRA_TELEMETRY_DISABLED: '1', ...env },
    ...options,
  });
  return { ...result, cases: byCase(names, result), requests: simulator.requests };
}

/** Checks the lists that each case expects. A case that names no anomalies must raise none. */
export async function expectCases(app, expected, options) {
  const run = await runCases(app, Object.keys(expected), options);
  expect(run.stderr).not.toContain('ratewatch:');
  expect(run.code, run.stderr).toBe(0);
  for (const [name, lists] of Object.entries(expected)) {
    for (const [list, items] of Object.entries({ anomalies: [], ...lists }))
      expect.soft(run.cases[name][list], `${name}: ${list}`).toEqual(items.toSorted());
  }
  const ends = run.events.filter((event) => event.type === 'scope_end');
  expect(ends).toHaveLength(run.events.filter((event) => event.type === 'scope_start').length);
  return run;
}

/** The same, and the app must print and send just what it does without the preload. */
export async function expectUnchanged(app, expected, options) {
  const [watched, bare] = await Promise.all([
    expectCases(app, expected, options),
    runCases(app, Object.keys(expected), { ...options, preload: null }),
  ]);
  // An aborted request may or may not have arrived.
  const sent = ({ requests }) =>
    requests
      .filter(({ prompt }) => !prompt.includes('HANG'))
      .map(({ model, prompt }) => `${model} ${prompt}`)
      .sort();
  expect(watched.stdout).toBe(bare.stdout);
  expect(watched.stderr).toBe(bare.stderr);
  expect(sent(watched)).toEqual(sent(bare));
  expect(watched.events.filter((event) => event.result === 'interrupted')).toEqual([]);
  return watched;
}

/** An `orphan` case ends the process with the same code as without us, and is named. */
export async function expectOrphan(app, anomalies) {
  const [watched, bare] = await Promise.all([runCases(app, ['orphan']), runCases(app, ['orphan'], { preload: null })]);
  expect([watched.code, bare.code]).toEqual([1, 1]);
  expect(watched.cases.orphan.anomalies).toEqual(anomalies);
}
