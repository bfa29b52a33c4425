import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { scratchFolder, startApp } from '../support/run-app.js';
import { simulatorForTest } from '../support/simulator.js';
import { CALL, ourLines, sinkForTest } from '../telemetry/set-up.js';

export const IMPORT = ['--import', 'ratewatch/register'];
export const REQUIRE = ['--require', 'ratewatch/register'];
export const ANSWER = 'Hello from the simulator.';

/** Defines `work(name)`: in an agent of that name, one call that the SDK has to retry, and one stream. */
const DEFINE_WORK = `
  const work = (name) => agent(name, async () => {
    const client = new OpenAI({ baseURL: process.env.BASE_URL, apiKey: 'test' });
    const create = (content, rest) => client.chat.completions.create({ model: 'gpt-5', messages: [{ role: 'user', content }], ...rest });
    let text = (await create('limited at first')).choices[0].message.content;
    for await (const chunk of await create('stream', { stream: true, stream_options: { include_usage: true } })) text += chunk.choices[0]?.delta.content ?? '';
    return text;
  });
`;
export const WORK = `import OpenAI from 'openai'; import { agent } from 'ratewatch'; ${DEFINE_WORK}`;
export const WORK_CJS = `const { OpenAI } = require('openai'); const { agent } = require('ratewatch'); ${DEFINE_WORK}`;
export const WORK_RESULT = ANSWER + ANSWER;

export function writeFiles(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

const reply = ({ prompt, headers }) =>
  prompt.includes('limited at first') && headers['x-stainless-retry-count'] === '0'
    ? { rateLimit: 'tokens', retryAfterMs: 1 }
    : { usage: { input: 10, output: 5 } };

/** A simulator that serves `work`, a sink, and ways to run apps against them. */
export async function setUpHost() {
  const [simulator, sink] = await Promise.all([simulatorForTest({ reply }), sinkForTest()]);
  const variables = { BASE_URL: simulator.urls.openai, RATEWATCH_QUIET: '1', ...sink.env };

  /** Starts the first of `files`, with no flags but `nodeArgs`. */
  function start(files, { nodeArgs, env, cwd = scratchFolder() } = {}) {
    const file = join(writeFiles(cwd, files), Object.keys(files)[0]);
    return startApp({ file, cwd, preload: null, nodeArgs, env: { ...variables, ...env } });
  }

  /** Runs an app as `bare` says and as `watched` says, and expects the same of both. Gives the watched run. */
  async function compare(files, watched = { nodeArgs: IMPORT }, bare = {}) {
    const runs = await Promise.all([bare, watched].map((options) => start(files, options).finished));
    const [without, seen] = runs.map(({ code, signal, stdout, stderr }) => ({
      code,
      signal,
      stdout,
      stderr: stderr.replace(/\(node:\d+\)/g, ''),
    }));
    expect(seen).toEqual(without);
    expect(ourLines(seen.stderr)).toEqual([]);
    return seen;
  }

  /** Expects the export of one `work` for each name, and no more. Without the SDK's hook, a retry is inferred. */
  function expectWork(names, { hooked = true } = {}) {
    const calls = sink.spansNamed(CALL).map((span) => ({
      agent: sink.parentOf(span)?.attributes['gen_ai.agent.name'],
      attempts: span.attributes['ratewatch.call.attempts'],
      inferred: span.attributes['ratewatch.call.inferred'] ?? false,
      outcome: span.attributes['ratewatch.call.outcome'],
    }));
    const expected = names.flatMap((agent) =>
      [1, 2].map((attempts) => ({ agent, attempts, inferred: attempts > 1 && !hooked, outcome: 'ok' })),
    );
    const sorted = (list) => list.map((item) => JSON.stringify(item)).sort();
    expect(sorted(calls)).toEqual(sorted(expected));
    const model = { 'gen_ai.request.model': 'gpt-5' };
    expect(sink.total('ratewatch.attempts', model)).toBe(3 * names.length);
    expect(sink.total('ratewatch.tokens', model)).toBe(30 * names.length);
    expect(sink.total('ratewatch.anomalies', { 'ratewatch.anomaly.kind': 'retry_absorbed' })).toBe(names.length);
    expect(sink.total('ratewatch.anomalies')).toBe(names.length);
  }

  return { simulator, sink, variables, start, compare, expectWork };
}
