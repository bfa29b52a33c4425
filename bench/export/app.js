import { setTimeout as sleep } from 'node:timers/promises';
import '../../dist/entries/register.js';
import { activeRuntime } from '../../dist/events/runtime.js';
import { healthyCall } from '../../test/support/sample-events.js';

// About 4,000 calls a second, which is as fast as an SDK goes.
const CALLS_AT_ONCE = 128;
const PAUSE_MS = 30;

const { emit, flush } = activeRuntime();
const residentBefore = process.memoryUsage.rss();
const stages = [];
for (const calls of process.argv.slice(2).map(Number)) {
  const before = process.cpuUsage();
  for (let count = 1; count <= calls; count++) {
    healthyCall().forEach(emit);
    if (count % CALLS_AT_ONCE === 0) await sleep(PAUSE_MS);
  }
  await flush();
  const { user, system } = process.cpuUsage(before);
  stages.push({ cpuUs: user + system, addedMb: (process.memoryUsage.rss() - residentBefore) / 1e6 });
}
console.log(JSON.stringify(stages));
