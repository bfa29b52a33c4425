// The time and memory that `report` and `plan` take on large logs. Usage: node bench/report.js [calls]
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CALLS_PER_RUN, writeLog } from './report/write-log.js';

const CLI = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const USAGE = new URL('report/usage.js', import.meta.url).href;
const largest = Number(process.argv[2] ?? 1_000_000);
const folder = mkdtempSync(join(tmpdir(), 'ratewatch-bench-'));
const megabytes = (bytes) => (bytes / 1e6).toFixed(bytes < 1e7 ? 2 : 0);

function measure(label, calls, log, args, page) {
  const began = performance.now();
  const { status, output } = spawnSync(process.execPath, ['--import', USAGE, CLI, ...args, '--json', log], {
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    encoding: 'utf8',
  });
  const seconds = (performance.now() - began) / 1000;
  assert.equal(status, 0, output[2]);
  const { totals, pools } = JSON.parse(output[1]);
  assert.equal(totals?.calls ?? pools.reduce((sum, pool) => sum + pool.calls, 0), calls);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(output[3]);
  const cells = [
    label,
    calls.toLocaleString('en'),
    megabytes(statSync(log).size),
    seconds.toFixed(1),
    ((userCPUTime + systemCPUTime) / 1e6).toFixed(1),
    megabytes(maxRSS * 1024),
    page ? megabytes(statSync(page).size) : '',
  ];
  console.log(`| ${cells.join(' | ')} |`);
}

console.log(
  `Reports on pipeline runs of ${CALLS_PER_RUN} calls and 3 agents each, on Node ${process.versions.node}.\n`,
);
console.log('| Command | Calls | Log (MB) | Time (s) | CPU (s) | Peak memory (MB) | Page (MB) |');
console.log('|---|--:|--:|--:|--:|--:|--:|');
try {
  for (const calls of [largest / 10, largest]) {
    const log = join(folder, `${calls}.jsonl`);
    const page = join(folder, 'report.html');
    writeLog(log, calls);
    measure('`report`', calls, log, ['report']);
    measure('`report --html`', calls, log, ['report', '--html', page], page);
    measure('`plan --tpm`', calls, log, ['plan', '--tpm', '2M']);
  }
} finally {
  rmSync(folder, { recursive: true });
}
