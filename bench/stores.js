// node bench/stores.js [sizes...]. Needs redis-server.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { printTable } from './support/markdown.js';
import { withEachStore } from './support/stores.js';

const sizes = process.argv.length > 2 ? process.argv.slice(2) : ['1000', '100000'];
const heads = ['Median, in ms'];
const columns = [];
await withEachStore(({ name, store }) => {
  const options = { env: { RATEWATCH_STORE: store }, stdio: ['ignore', 'pipe', 'inherit'] };
  const json = execFileSync(process.execPath, [join(import.meta.dirname, 'stores/measure.js'), ...sizes], options);
  heads.push(...sizes.map((size) => `${name}, ${Number(size).toLocaleString('en')}`));
  columns.push(...JSON.parse(json));
});

console.log('Each store holds that many dead letters, exact entries and semantic entries, of 1 KB each.');
console.log('Redis is on loopback, with appendfsync always.\n');
const format = (ms) => (ms < 9.9 ? ms.toPrecision(2) : ms.toFixed(0));
printTable(
  heads,
  Object.keys(columns[0]).map((label) => [label, ...columns.map((column) => format(column[label]))]),
);
