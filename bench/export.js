// What export alone costs: ready-made events go to the preload's output, and from there to a sink in this process.
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { startSink } from '../test/support/otlp-sink.js';

const APP = fileURLToPath(new URL('export/app.js', import.meta.url));
const ROUNDS = Number(process.argv[2] ?? 5);
/** Calls in each stage. The engine is still compiling the SDK during the early ones. */
const STAGES = [1, 1500, 1500, 7000, 10_000];

async function round() {
  const sink = await startSink();
  const env = { PATH: process.env.PATH, ...sink.env };
  const { stdout } = await promisify(execFile)(process.execPath, [APP, ...STAGES.map(String)], { env });
  await sink.close();
  const expected = 2 * STAGES.reduce((sum, calls) => sum + calls);
  if (sink.spans.length !== expected) throw new Error(`${sink.spans.length} of ${expected} spans arrived`);
  return JSON.parse(stdout);
}

const rounds = [];
while (rounds.length < ROUNDS) rounds.push(await round());
const median = (pick) => Math.round(rounds.map(pick).sort((a, b) => a - b)[Math.floor(ROUNDS / 2)]);

console.log(
  `Node ${process.versions.node}; medians of ${ROUNDS} rounds. The first call includes starting the worker.\n`,
);
console.log('| Calls | Process CPU µs per call | Added resident MB |\n| --- | --- | --- |');
let done = 0;
for (const [stage, calls] of STAGES.entries()) {
  const range = calls === 1 ? '1' : `${done + 1} to ${done + calls}`;
  console.log(`| ${range} | ${median((all) => all[stage].cpuUs / calls)} | ${median((all) => all[stage].addedMb)} |`);
  done += calls;
}
