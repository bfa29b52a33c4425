import { expect, onTestFinished } from 'vitest';
import { startSink } from '../support/otlp-sink.js';
import { runApp, startApp } from '../support/run-app.js';
import { simulatorForTest } from '../support/simulator.js';

export const CALL = 'chat gpt-5';
export const PRELOADS = ['ratewatch/register', 'ratewatch/register-sdk'];

/** Without the copy of each event that `runApp` otherwise pipes to the test. */
export const UNPIPED = { preload: null, nodeArgs: ['--import', 'ratewatch/register'] };

export async function sinkForTest(options) {
  const sink = await startSink(options);
  onTestFinished(() => sink.close());
  return sink;
}

/** Gives an app `ask(prompt)`, which calls the simulator, and `emit(...events)`, with the makers of events. */
export const PRELUDE = `
  import { agent, flush, pipeline, step } from 'ratewatch';
  import { anomalyEvent, attemptEvent, callEvent, callInfo, healthyCall, scopeEvents } from '#support/sample-events.js';
  const urls = JSON.parse(process.env.URLS);
  const emit = (...events) => events.flat().forEach((event) => globalThis[Symbol.for('ratewatch.runtime')].emit(event));
  const post = (content, query = '') => fetch(urls.openai + '/chat/completions' + query, {
    method: 'POST',
    headers: { 'content-type': 'application/json', authorization: 'Bearer ' + (process.env.KEY ?? 'test') },
    body: JSON.stringify({ model: 'gpt-5', messages: [{ role: 'user', content }] }),
  });
  const ask = async (content = 'hello', query) => (await post(content, query)).json();
  const nextLine = () => new Promise((resolve) => process.stdin.resume().once('data', () => resolve(process.stdin.pause())));
`;

/** A simulator and a sink, and ways to run apps against them. An app's `env` adds to the sink's. */
export async function setUp({ simulator: simulatorOptions, sink: sinkOptions } = {}) {
  const [simulator, sink] = await Promise.all([simulatorForTest(simulatorOptions), sinkForTest(sinkOptions)]);
  const app = (source, { env, ...options } = {}) => ({
    source: PRELUDE + source,
    env: { URLS: JSON.stringify(simulator.urls), ...sink.env, ...env },
    ...options,
  });
  return {
    simulator,
    sink,
    start: (source, options) => startApp(app(source, options)),
    /** Runs an app that must succeed. */
    async run(source, options) {
      const result = await runApp(app(source, options));
      expect(result.code, result.stderr).toBe(0);
      return result;
    },
  };
}

export const ourLines = (stderr) => stderr.split('\n').filter((line) => line.startsWith('ratewatch'));

/** The names from a span up to its root. */
export function lineage(sink, span) {
  return span ? [span.name, ...lineage(sink, sink.parentOf(span))] : [];
}
