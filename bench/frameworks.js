// The CPU time that watching adds to a run of two agents in each framework: node bench/frameworks.js [rounds]
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { startSimulator } from '../dist/entries/testing.js';
import { printTable } from './support/markdown.js';

const ROUNDS = Number(process.argv[2] ?? 3);
const RUNS = { LangGraph: 150, 'OpenAI Agents': 150, 'AI SDK': 200, Mastra: 30 };
const APP = join(import.meta.dirname, 'frameworks', 'app.js');
const env = { RATEWATCH_QUIET: '1', MASTRA_TELEMETRY_DISABLED: '1' };

const simulator = await startSimulator({ keepRequests: 1 });

async function microseconds(framework, preload) {
  const args = [...preload, APP, framework, simulator.urls.openai, RUNS[framework]];
  return Number((await promisify(execFile)(process.execPath, args, { env, cwd: import.meta.dirname })).stdout);
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const ms = (value) => (value / 1000).toFixed(2);

const rows = [];
for (const framework of Object.keys(RUNS)) {
  const [bare, watched] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    bare.push(await microseconds(framework, []));
    watched.push(await microseconds(framework, ['--import', 'ratewatch/register']));
  }
  const [without, added] = [median(bare), median(watched) - median(bare)];
  const spread = Math.max(...bare) - Math.min(...bare);
  rows.push([framework, ms(without), ms(spread), ms(added), `${((100 * added) / without).toFixed(0)}%`]);
}
await simulator.close();

console.log(
  `CPU time for each run, median of ${ROUNDS} processes. It includes watching its two calls, but no export.\n`,
);
printTable(['Framework', 'Alone, ms', 'Range of that, ms', 'Added, ms', 'Added'], rows);
