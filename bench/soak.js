// A million calls with faults mixed in, and 5,000 streams at once, under the preload with export on. It fails if memory
// grows or a count is off. In full it takes several minutes: node bench/soak.js [--calls N] [--streams N] [--seed N]
import { parseArgs } from 'node:util';
import { soakCalls, soakStreams } from './soak/trial.js';
import { printTable } from './support/markdown.js';

const STAGES = 10;
const LOOPBACK_SHARE = 0.02;
/** From the end of the first stage to that of the last. The engine's compiled code grows by 2 to 3 MB meanwhile. */
const MAX_GROWTH = { held: 4e6, resident: 64e6 };

const defaults = { calls: 1_000_000, streams: 5000, seed: 1 };
const { values } = parseArgs({
  options: Object.fromEntries(Object.keys(defaults).map((name) => [name, { type: 'string' }])),
});
const [calls, streams, seed] = Object.entries(defaults).map(([name, fallback]) => {
  const value = Number(values[name] ?? fallback);
  if (!Number.isInteger(value) || value < 1) throw new Error(`--${name} takes a whole number above 0`);
  return value;
});

const whole = (number) => number.toLocaleString('en');
const mb = (bytes) => (bytes / 1e6).toFixed(1);

function fail(why) {
  console.error(`Failed: ${why}`);
  process.exitCode = 1;
}

function printCounts({ counts, complaints }) {
  printTable(
    ['Count', 'Served', 'Exported'],
    counts.map(([name, ...numbers]) => [name, ...numbers.map(whole)]),
  );
  for (const line of complaints) console.error(line);
  for (const [name, served, exported] of counts) if (served !== exported) fail(`the count of ${name} is off`);
}

const stage = { calls: Math.ceil(calls / STAGES) };
const soak = await soakCalls({ stages: Array(STAGES).fill(stage), loopbackShare: LOOPBACK_SHARE, seed });
console.log(
  `${whole(stage.calls * STAGES)} calls by real SDKs and plain fetch, each in a pipeline and an agent. ${whole(soak.overLoopback)} requests ` +
    "went over loopback, on fetch, node:http and node:http2. An in-process fetch replayed the simulator's answers to the rest.\n",
);
printTable(
  ['After calls', "Held by the app's thread, MB", 'Resident, MB'],
  soak.memory.map(({ held, resident }, index) => [whole(stage.calls * (index + 1)), mb(held), mb(resident)]),
  0,
);
printCounts(soak);
for (const [kind, limit] of Object.entries(MAX_GROWTH)) {
  const growth = soak.memory.at(-1)[kind] - soak.memory[0][kind];
  if (growth > limit) fail(`${kind} memory grew by ${mb(growth)} MB`);
}

const bare = await soakStreams({ count: streams, watched: false });
const watched = await soakStreams({ count: streams, watched: true });
console.log(
  `${whole(streams)} streams held open at once over loopback; the server saw ${whole(watched.peakOpen)} open.\n`,
);
printTable(
  ["Held by the app's thread, MB", 'Before', 'All open', 'After'],
  Object.entries({ bare, watched }).map(([name, { memory }]) => [
    name,
    ...Object.values(memory).map(({ held }) => mb(held)),
  ]),
);
printCounts(watched);
