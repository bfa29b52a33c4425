// Runs an app of the soak under the real preload, and sets what a collector received beside what was served.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { startSimulator } from 'ratewatch/testing';
import { startSink } from '#support/otlp-sink.js';
import { CASES, replyTo, USAGE } from './cases.js';

const PRELOAD = 'ratewatch/register';
const PROGRESS_EVERY = 50_000;

async function run(app, preloads, input, reply) {
  const [simulator, sink] = await Promise.all([startSimulator({ reply, keepRequests: 1 }), startSink()]);
  const spans = { attempts: 0, calls: 0, all: 0 };
  // Counts the spans as they come, and lets go of them.
  void sink.until(() => {
    sink.requests.length = 0;
    for (const { name } of sink.spans.splice(0)) {
      spans.all++;
      if (name === 'POST') spans.attempts++;
      else if (name.startsWith('chat ') && ++spans.calls % PROGRESS_EVERY === 0) console.error(`${spans.calls} calls`);
    }
  });
  const flags = ['--expose-gc', ...preloads.flatMap((preload) => ['--import', preload])];
  const args = [...flags, join(import.meta.dirname, app), JSON.stringify({ urls: simulator.urls, ...input })];
  const env = { PATH: process.env.PATH, RATEWATCH_QUIET: '1', ...sink.env };
  try {
    const { stdout, stderr } = await promisify(execFile)(process.execPath, args, { cwd: import.meta.dirname, env });
    const complaints = stderr.split('\n').filter((line) => line.startsWith('ratewatch'));
    return { printed: JSON.parse(stdout), served: simulator.totals(), sink, spans, complaints };
  } finally {
    await Promise.all([simulator.close(), sink.close()]);
  }
}

/** `stages` is a list of `{ calls, promptBytes, models }`. Each row of `counts` is a name, the truth, and what was exported. */
export async function soakCalls({ stages, loopbackShare, seed }) {
  const reply = ({ prompt, headers }) => replyTo(prompt, headers['x-stainless-retry-count']);
  const trial = await run('calls.js', ['./replay.js', PRELOAD], { stages, loopbackShare, seed }, reply);
  const { printed, served, sink, spans, complaints } = trial;
  const asked = (test) =>
    Object.entries(printed.asked).reduce((sum, [name, count]) => sum + (test(CASES[name]) ? count : 0), 0);
  const distinct = (field) => [...new Set(Object.values(CASES).flatMap((it) => it[field] ?? []))];
  const calls = asked(() => true);
  const requests = served.requests + printed.replayed;
  const anomalies = distinct('anomalies').map((kind) => [
    `anomalies: ${kind}`,
    asked((it) => it.anomalies?.includes(kind)),
    sink.total('ratewatch.anomalies', { 'ratewatch.anomaly.kind': kind }),
  ]);
  const allAnomalies = anomalies.reduce((sum, [, count]) => sum + count, 0);
  const counts = [
    ['calls', calls, sink.total('ratewatch.calls')],
    ...distinct('outcome').map((outcome) => [
      `calls: ${outcome}`,
      asked((it) => it.outcome === outcome),
      sink.total('ratewatch.calls', { 'ratewatch.call.outcome': outcome }),
    ]),
    ['attempts', requests, sink.total('ratewatch.attempts')],
    ['retries', requests - calls, sink.total('ratewatch.retries')],
    ...Object.entries(USAGE).map(([type, tokens]) => [
      `${type} tokens reported`,
      tokens * asked((it) => it.reply.usage),
      sink.total('ratewatch.tokens', { 'gen_ai.token.type': type, 'ratewatch.token.source': 'reported' }),
    ]),
    ['agent runs', calls, sink.total('ratewatch.agent.runs')],
    ['anomalies', allAnomalies, sink.total('ratewatch.anomalies')],
    ...anomalies,
    ['call spans', calls, spans.calls],
    ['attempt spans', requests, spans.attempts],
    ['spans', 3 * calls + requests + allAnomalies, spans.all],
    ['dropped', 0, sink.total('ratewatch.dropped')],
  ];
  return { counts, memory: printed.memory, overLoopback: served.requests, complaints };
}

export async function soakStreams({ count, watched }) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const reply = ({ prompt }) => {
    if (prompt.includes('release all')) release();
    return prompt.includes('hold') ? { stall: released } : {};
  };
  const { printed, served, sink, spans, complaints } = await run(
    'streams.js',
    watched ? [PRELOAD] : [],
    { count },
    reply,
  );
  const counts = [
    ['calls: ok', served.requests, sink.total('ratewatch.calls', { 'ratewatch.call.outcome': 'ok' })],
    ['output tokens', served.outputTokens, sink.total('ratewatch.tokens', { 'gen_ai.token.type': 'output' })],
    ['call spans', served.requests, spans.calls],
    ['anomalies', 0, sink.total('ratewatch.anomalies')],
    ['dropped', 0, sink.total('ratewatch.dropped')],
  ];
  return { counts, memory: printed, peakOpen: served.peakOpen, complaints };
}
