import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startSimulator } from 'ratewatch/testing';
import { startRedis } from '../../test/support/redis-server.js';
import { LOAD, workload } from './workload.js';

const REGISTER = import.meta.resolve('ratewatch/register');

function nextMessage(child) {
  const died = once(child, 'close').then(() => Promise.reject(new Error('A worker ended without a result')));
  return Promise.race([once(child, 'message'), died]).then(([message]) => message);
}

/** Starts a process for each job, lets them all go at one moment, and gives their results. */
export async function withWorkers(script, jobs) {
  const folder = mkdtempSync(join(tmpdir(), 'ratewatch-bench-'));
  const children = jobs.map((job, index) => {
    const settings = join(folder, `${index}.yaml`);
    writeFileSync(settings, JSON.stringify({ protect: true, quiet: true, store: job.redis, ...job.settings }));
    return fork(join(import.meta.dirname, script), [JSON.stringify(job)], {
      env: { PATH: process.env.PATH, RATEWATCH_CONFIG: settings },
      execArgv: job.limiter === 'ratewatch' ? ['--import', REGISTER] : [],
    });
  });
  try {
    await Promise.all(children.map(nextMessage));
    for (const child of children) child.send('go');
    return await Promise.all(children.map(nextMessage));
  } finally {
    for (const child of children) child.kill('SIGKILL');
    rmSync(folder, { recursive: true });
  }
}

function judge(simulator, refill, outcomes) {
  const requests = simulator.seen({ model: LOAD.model });
  const accepted = requests.filter(({ status }) => status === 200);
  const end = requests[0].at + LOAD.windows * LOAD.windowMs;
  const used = accepted.filter(({ at }) => at < end).reduce((sum, { inputTokens }) => sum + inputTokens, 0);
  // A refilling limit starts full, and then gives a window's worth in each window.
  const available = LOAD.tokens * (LOAD.windows + (refill === 'continuous' ? 1 : 0));
  const waits = outcomes.filter(({ urgent, ok }) => urgent && ok).map(({ ms }) => ms);
  return {
    calls: outcomes.length,
    used: used / available,
    refused: requests.filter(({ status }) => status === 429).length / requests.length,
    lost: outcomes.filter(({ ok }) => !ok).length,
    urgentWaitMs: waits.sort((a, b) => a - b)[Math.floor(waits.length * 0.95)],
  };
}

/** Runs one contender against a provider of its own. */
export async function overload({ processes = 1, ...contender }) {
  const redis = processes > 1 ? await startRedis() : undefined;
  const simulator = await startSimulator({
    windowMs: LOAD.windowMs,
    limits: { model: LOAD.model, tpm: LOAD.tokens, refill: contender.refill },
    keepRequests: workload().length * 10,
  });
  try {
    const job = { ...contender, processes, redis: redis?.url, url: simulator.urls.openai };
    const outcomes = await withWorkers(
      'caller.js',
      Array.from({ length: processes }, (_, part) => ({ ...job, part })),
    );
    return judge(simulator, contender.refill, outcomes.flat());
  } finally {
    await Promise.all([redis?.stop(), simulator.close()]);
  }
}
