// A watched app calls steadily, beside a bare one, while its collector is down for ten minutes, then slow, then back. It
// fails if a call fails, memory passes its bound or a count is off. It takes 14 minutes.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { startSimulator } from 'ratewatch/testing';
import { startSink } from '#support/otlp-sink.js';
import { printTable } from './support/markdown.js';

const PHASES = [
  { name: 'up', minutes: 1, answer: 200 },
  { name: 'resets connections', minutes: 5, answer: 'reset' },
  { name: 'never answers', minutes: 5, answer: 'hang' },
  { name: 'answers in 3 s', minutes: 2, answer: 200, delayMs: 3000 },
  { name: 'back', minutes: 1, answer: 200 },
];
/** The backlog's 32 MB, the queue, and the exports in flight. */
const MAX_GROWTH = 64e6;

const [simulator, unwatched, sink] = await Promise.all([
  startSimulator({ keepRequests: 0 }),
  startSimulator({ keepRequests: 0 }),
  startSink(),
]);
let spans = 0;
// Counts the spans as they come, and lets go of them.
void sink.until(() => {
  sink.requests.length = 0;
  spans += sink.spans.splice(0).length;
});

const start = ({ urls }, preload) =>
  fork(new URL('outage/app.js', import.meta.url), {
    execArgv: ['--expose-gc', ...preload],
    env: { OPENAI_BASE_URL: urls.openai, OPENAI_API_KEY: 'bench-key', ...sink.env },
  });
const apps = [start(simulator, ['--import', import.meta.resolve('ratewatch/register')]), start(unwatched, [])];
const exits = apps.map((app) => once(app, 'exit'));

const results = [];
for (const phase of PHASES) {
  Object.assign(sink, { answer: phase.answer, delayMs: phase.delayMs ?? 0 });
  await setTimeout(phase.minutes * 60_000);
  for (const app of apps) app.send(phase === PHASES.at(-1) ? 'stop' : 'report');
  const [[watched], [bare]] = await Promise.all(apps.map((app) => once(app, 'message')));
  results.push({ name: phase.name, watched, bare, added: watched.resident - bare.resident });
}
await Promise.all(exits);
await Promise.all([simulator.close(), unwatched.close(), sink.close()]);

const whole = (number) => number.toLocaleString('en');
printTable(
  ['Collector', 'Calls', 'Failed', 'p99 ms', 'p99 ms, bare', 'Resident MB', 'Resident MB, bare'],
  results.map(({ name, watched, bare }) => [
    name,
    whole(watched.calls),
    whole(watched.failed),
    ...[watched.p99, bare.p99, watched.resident / 1e6, bare.resident / 1e6].map((figure) => figure.toFixed(1)),
  ]),
);
const { requests, outputTokens } = simulator.totals();
const dropped = sink.total('ratewatch.dropped', { 'ratewatch.dropped.kind': 'spans' });
const counts = [
  ['calls', requests, sink.total('ratewatch.calls')],
  ['output tokens', outputTokens, sink.total('ratewatch.tokens', { 'gen_ai.token.type': 'output' })],
  [`spans, ${whole(dropped)} of them counted as dropped`, requests * 2, spans + dropped],
];
printTable(
  ['Count', 'Served', 'Exported'],
  counts.map(([name, ...numbers]) => [name, ...numbers.map(whole)]),
);

const faults = [
  ...counts.filter(([, served, exported]) => served !== exported).map(([name]) => `the count of ${name} is off`),
  ...results.filter(({ watched }) => watched.failed > 0).map(({ name }) => `calls failed in the phase "${name}"`),
  ...results.filter(({ added }) => added - results[0].added > MAX_GROWTH).map(({ name }) => `memory grew in "${name}"`),
];
for (const fault of faults) console.error(`Failed: ${fault}`);
if (faults.length > 0) process.exitCode = 1;
