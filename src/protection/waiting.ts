import type { BudgetRequest, Lease, Refusal } from '../budget/pool-budget.js';
import type { GuardedPool } from './pools.js';
import { systemClock } from './system-clock.js';

export type Signal = AbortSignal | null | undefined;

/** One listener for each signal, however many wait on it, since Node warns of a leak at eleven. */
const abortTasks = new WeakMap<AbortSignal, Set<() => void>>();

function tasksOf(signal: AbortSignal): Set<() => void> {
  const known = abortTasks.get(signal);
  if (known) return known;
  const tasks = new Set<() => void>();
  abortTasks.set(signal, tasks);
  signal.addEventListener('abort', () => tasks.forEach((task) => task()), { once: true });
  return tasks;
}

/** A wait that `start` begins and its result stops. It rejects with the signal's reason as soon as that aborts. */
function abortable<T>(signal: Signal, start: (finish: (value: T) => void) => () => void): Promise<T> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) return reject(signal.reason);
    const tasks = signal ? tasksOf(signal) : undefined;
    const abort = () => (stop(), reject(signal?.reason));
    tasks?.add(abort);
    const stop = start((value) => (tasks?.delete(abort), resolve(value)));
  });
}

export async function sleepUntil(time: number, signal: Signal): Promise<void> {
  // A timer can fire a little early.
  while (systemClock.now() < time) {
    await abortable<void>(signal, (finish) => systemClock.after(Math.ceil(time - systemClock.now()), finish));
  }
}

export type Turn = { lease: Lease } | { refusal: Refusal } | { moved: true };

/** Waits in a pool's line. It leaves the line if `belongs` is found not to hold any more. */
export function waitInLine(
  pool: GuardedPool,
  request: Omit<BudgetRequest, 'admit' | 'refuse'>,
  signal: Signal,
  belongs = () => true,
): Promise<Turn> {
  return abortable<Turn>(signal, (finish) => {
    const end = (turn: Turn) => (pool.waiters.delete(recheck), finish(turn));
    const recheck = () => belongs() || (withdraw(), end({ moved: true }));
    pool.waiters.add(recheck);
    const withdraw = pool.budget.request({
      ...request,
      admit: (lease) => end({ lease }),
      refuse: (refusal) => end({ refusal }),
    });
    return () => (pool.waiters.delete(recheck), withdraw());
  });
}
