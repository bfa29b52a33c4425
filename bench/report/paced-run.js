import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { withRecording } from '../../dist/cli/recording.js';
import { startSimulator } from '../../dist/entries/testing.js';
import { percentile } from '../../dist/report/collections.js';
import { readLogs } from '../../dist/report/log/read-logs.js';
import { makePlan } from '../../dist/report/plan/plan.js';

const APP = fileURLToPath(new URL('paced-app.js', import.meta.url));
/** A wait shorter than this is the gate's own work or a busy machine, not a limit. */
const NOTICEABLE_MS = 100;

function recorded(demand, limits, read) {
  return withRecording(undefined, async ({ log, folder, env }) => {
    const simulator = await startSimulator({ limits, reply: { delayMs: 50 } });
    const args = [APP, JSON.stringify({ ...demand, url: simulator.urls.openai })];
    const options = { cwd: folder, env: { ...env, RATEWATCH_PROTECT: limits ? '1' : '0' } };
    await promisify(execFile)(process.execPath, args, options).finally(() => simulator.close());
    return read(log);
  });
}

async function waitsIn(log) {
  const waits = [];
  await readLogs([log], (line) => line.type === 'attempt' && line.status === 200 && waits.push(line.delayMs ?? 0));
  waits.sort((a, b) => a - b);
  const delayedShare = waits.filter((ms) => ms > NOTICEABLE_MS).length / waits.length;
  return { calls: waits.length, delayedShare, p95WaitMs: percentile(waits, 0.95), maxWaitMs: waits.at(-1) };
}

/** Records a demand with no limit and plans from that log, then really runs it under the limits, with protection. */
export async function predictedAndReal(demand, limits) {
  const plan = await recorded(demand, undefined, (log) => makePlan([log], { growth: 1, ...limits }));
  return { predicted: plan.pools[0].replay, real: await recorded(demand, limits, waitsIn) };
}
