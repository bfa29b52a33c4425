// node bench/crashes.js [seed]. Needs redis-server.
import { crashTrial } from '../test/durable/crashes/trial.js';
import { printTable } from './support/markdown.js';
import { withEachStore } from './support/stores.js';

const size = { runs: 1000, processes: 4, kills: 50, seed: Number(process.argv[2] ?? 1) };
const COLUMNS = {
  accepted: 'Accepted',
  killed: 'Kills',
  limited: '429s',
  deadLetters: 'Dead letters after the storm',
  completed: 'Completed',
  left: 'Left',
  storedRanAgain: 'Stored stages run again',
  outOfTurn: 'Stages begun after a takeover',
};

const rows = [];
await withEachStore(async ({ name, store, folder, redis }) => {
  const found = await crashTrial({ ...size, store, folder, midway: redis?.restart });
  rows.push([redis ? `${name}, killed once` : name, ...Object.keys(COLUMNS).map((key) => found[key])]);
  if (found.completed !== size.runs || found.left + found.storedRanAgain + found.outOfTurn > 0) process.exitCode = 1;
});
console.log(`${size.runs} runs of 4 stages in ${size.processes} processes; 30% of requests get a 429, 3% are cut.\n`);
printTable(['Store', ...Object.values(COLUMNS)], rows);
