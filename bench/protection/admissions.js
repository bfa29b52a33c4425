// Admissions a second through a limit of ten at once, while at least 10,000 wait. The work itself takes no time.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { budget } from 'ratewatch';
import { loadBottleneck } from './bottleneck.js';

const WAITING = 10_000;
const MEASURED = 2000;
const { limiter } = JSON.parse(process.argv[2]);
const bottleneck = limiter === 'bottleneck' ? new (loadBottleneck())({ maxConcurrent: 10 }) : undefined;

async function schedule(work) {
  if (bottleneck) return bottleneck.schedule(work);
  const lease = await budget.acquire({ model: 'gpt-5', inputTokens: 100 });
  await work();
  lease.release();
}

process.send('ready');
await once(process, 'message');

let open;
const opened = new Promise((resolve) => (open = resolve));
for (let count = 0; count < 10; count++) void schedule(() => opened);
let admitted = 0;
let start;
for (let count = 0; count < WAITING + MEASURED; count++) {
  void schedule(async () => ++admitted === MEASURED && process.send((MEASURED * 1000) / (performance.now() - start)));
}
// Bottleneck takes jobs into its queue one at a time, which is not counted.
while (bottleneck && bottleneck.queued() < WAITING + MEASURED) await sleep(50);
start = performance.now();
open();
