// Protection at three times the limit, beside the SDK's own retries and Bottleneck. The simulator's minute is compressed.
import { setTimeout as sleep } from 'node:timers/promises';
import { printTable } from './support/markdown.js';
import { installPeers } from './support/peers.js';
import { printEstimates } from './protection/estimates.js';
import { overload, withWorkers } from './protection/overload.js';
import { LOAD } from './protection/workload.js';

const SHAPES = { continuous: 'refilling', fixed: 'fixed window' };
const CONTENDERS = [
  { name: 'SDK retries alone', limiter: 'none' },
  { name: 'Bottleneck, told the limit', limiter: 'bottleneck' },
  { name: 'ratewatch, told nothing', limiter: 'ratewatch' },
  { name: 'Bottleneck, 4 processes on Redis', limiter: 'bottleneck', processes: 4 },
  { name: 'ratewatch, 4 processes on Redis', limiter: 'ratewatch', processes: 4 },
  { name: 'Bottleneck', limiter: 'bottleneck', priorities: true },
  { name: 'ratewatch', limiter: 'ratewatch', priorities: true },
];

/** The runs overlap to save time, but not so much that they would measure the processor. */
const STAGGER_MS = 7000;

const percent = (share, digits = 1) => `${(share * 100).toFixed(digits)}%`;
const seconds = (ms) => `${(ms / 1000).toFixed(2)} s`;

async function printOverload() {
  const plan = Object.entries(SHAPES).flatMap(([refill, shape]) =>
    CONTENDERS.map((one) => ({ ...one, refill, shape })),
  );
  const runs = await Promise.all(
    plan.map(async (run, index) => {
      await sleep(index * STAGGER_MS);
      return { ...run, ...(await overload(run)) };
    }),
  );
  console.log(`${runs[0].calls} calls of mixed sizes, offered over ${LOAD.windows} windows of ${LOAD.windowMs} ms.`);
  console.log('Targets: at least 95% used, at most 0.5% answered 429, none lost.\n');
  printTable(
    ['Limit', 'At 3 times the limit', 'Quota used', 'Attempts answered 429', 'Calls lost'],
    runs
      .filter((run) => !run.priorities)
      .map((run) => [run.shape, run.name, percent(run.used), percent(run.refused, 2), run.lost]),
    2,
  );

  console.log('A tenth of the load has high priority. Target: at most a tenth of the wait without priorities.\n');
  printTable(
    ['Limit', 'p95 wait of that tenth', 'First come, first served', 'With priority', 'Ratio'],
    runs
      .filter((run) => run.priorities)
      .map(({ shape, name, limiter, urgentWaitMs }) => {
        const plain = runs.find((run) => run.shape === shape && run.limiter === limiter).urgentWaitMs;
        return [shape, name, seconds(plain), seconds(urgentWaitMs), (urgentWaitMs / plain).toFixed(3)];
      }),
    2,
  );
}

async function printAdmissions() {
  const rateOf = (limiter) =>
    withWorkers('admissions.js', [{ limiter, settings: { limits: [{ concurrency: 10 }] } }]).then(([rate]) => rate);
  const [peer, ours] = [await rateOf('bottleneck'), await rateOf('ratewatch')];
  console.log("Target: at least 10 times Bottleneck's.\n");
  printTable(
    ['With 10,000 waiting', 'Bottleneck', 'ratewatch', 'Ratio'],
    [['Admissions a second', Math.round(peer), Math.round(ours), (ours / peer).toFixed(0)]],
  );
}

const PARTS = { overload: printOverload, admissions: printAdmissions, estimates: printEstimates };
const chosen = process.argv.slice(2);
if (chosen.some((name) => !Object.hasOwn(PARTS, name)))
  throw new Error(`The parts are: ${Object.keys(PARTS).join(', ')}`);
installPeers();
for (const name of chosen.length > 0 ? chosen : Object.keys(PARTS)) await PARTS[name]();
