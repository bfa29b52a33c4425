// The CPU time that ratewatch adds through each client and entry point, on small and large inputs, with export on:
// node bench/interfaces.js [rounds]
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { startSimulator } from 'ratewatch/testing';
import { GROUPS, INPUTS } from './interfaces/cases.js';
import { startSink } from './overhead/sink.js';
import { printTable } from './support/markdown.js';

const ROUNDS = Number(process.argv[2] ?? 3);
const SET_UPS = {
  bare: {},
  register: { preload: 'ratewatch/register' },
  'register-sdk': { preload: 'ratewatch/register-sdk' },
  instrumentation: { preload: './interfaces/own-sdk.js' },
  protected: { preload: 'ratewatch/register', env: { RATEWATCH_PROTECT: '1' } },
};

const simulator = await startSimulator({
  keepRequests: 0,
  limits: { rpm: 10_000_000, tpm: 10_000_000_000 },
  reply: ({ model }) => (model.startsWith('chunks-') ? { chunks: Number(model.split('-')[1]) } : {}),
});
const sink = await startSink();

async function run({ client, inputs }, setUp) {
  const { preload, env } = SET_UPS[setUp];
  const args = [
    ...(preload ? ['--import', preload] : []),
    'interfaces/app.js',
    client,
    JSON.stringify(simulator.urls),
    ...inputs,
  ];
  const exporting = { OTEL_EXPORTER_OTLP_ENDPOINT: `http://${sink.host}`, OTEL_LOGS_EXPORTER: 'none' };
  const { stdout } = await promisify(execFile)(process.execPath, args, {
    cwd: import.meta.dirname,
    env: { ...exporting, ...env },
  });
  // A warm-up and a measured pass, with a call and an attempt each. Frameworks add spans for their scopes.
  const due = preload ? 4 * inputs.reduce((sum, input) => sum + INPUTS[input].count, 0) : 0;
  const arrived = sink.takeSpanCount();
  if (arrived < due) throw new Error(`${client} with ${setUp}: ${arrived} of ${due} spans arrived`);
  return JSON.parse(stdout);
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const ms = (microseconds) => (microseconds / 1000).toFixed(Math.abs(microseconds) < 10_000 ? 2 : 0);
const columns = Object.keys(SET_UPS).slice(1);

const rows = [];
for (const group of GROUPS) {
  const rounds = [];
  while (rounds.length < ROUNDS) {
    const round = {};
    for (const setUp of ['bare', ...group.setUps]) round[setUp] = await run(group, setUp);
    rounds.push(round);
  }
  for (const input of group.inputs) {
    const added = (setUp) => ms(median(rounds.map((round) => round[setUp][input] - round.bare[input])));
    const bare = ms(median(rounds.map((round) => round.bare[input])));
    rows.push([
      group.client,
      input,
      bare,
      ...columns.map((setUp) => (group.setUps.includes(setUp) ? added(setUp) : '')),
    ]);
  }
}
sink.close();
await simulator.close();

console.log(`Process CPU ms for each call: bare, and added by each set-up. Medians of ${ROUNDS} rounds.\n`);
printTable(['Client', 'Input', 'Bare', ...columns], rows, 2);
