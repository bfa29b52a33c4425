import { RANKS } from '../budget/line.js';
import type { BudgetRequest, Lease, Refusal } from '../budget/pool-budget.js';
import type { GuardedPool, PoolWaiter } from './pools.js';
import { systemClock } from './system-clock.js';

export type Signal = AbortSignal | null | undefined;

const noop = () => {};

/** One listener for each signal, however many wait on it, since Node warns of a leak at eleven. */
const abortTasks = new WeakMap<AbortSignal, Set<() => void>>();

function runAbortTasks(this: AbortSignal): void {
  for (const task of abortTasks.get(this) ?? []) task();
}

/** Gives the undo. Node never collects a signal from `AbortSignal.any` that still has a listener. */
function onAbort(signal: AbortSignal, task: () => void): () => void {
  const tasks = abortTasks.get(signal) ?? new Set();
  abortTasks.set(signal, tasks.add(task));
  if (tasks.size === 1) signal.addEventListener('abort', runAbortTasks);
  return () => {
    tasks.delete(task);
    if (tasks.size === 0) signal.removeEventListener('abort', runAbortTasks);
  };
}

/** A wait that `start` begins and its result stops. It rejects with the signal's reason as soon as that aborts. */
function abortable<T>(signal: Signal, start: (finish: (value: T) => void) => () => void): Promise<T> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) return reject(signal.reason);
    const unlisten: (() => void) | null | undefined =
      signal && onAbort(signal, () => (unlisten?.(), stop(), reject(signal.reason)));
    const stop = start((value) => (unlisten?.(), resolve(value)));
  });
}

export function unlessAborted<T>(work: Promise<T>, signal: Signal): Promise<T> {
  const ended = work.then(noop, noop);
  return abortable<void>(signal, (finish) => (void ended.then(finish), noop)).then(() => work);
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
    const end = (turn: Turn) => (pool.waiters.delete(waiter), finish(turn));
    const waiter: PoolWaiter = {
      rank: RANKS[request.priority ?? 'normal'],
      belongs,
      leave: () => (pool.waiters.delete(waiter), withdraw()),
      moveOn: () => finish({ moved: true }),
    };
    pool.waiters.add(waiter);
    const withdraw = pool.budget.request({
      ...request,
      admit: (lease) => end({ lease }),
      refuse: (refusal) => end({ refusal }),
    });
    return waiter.leave;
  });
}

/** A response has named an account, and some of the pool's waiters may belong to that account's pool. */
export function moveWaiters(pool: GuardedPool): void {
  const movers = [...pool.waiters].filter((waiter) => !waiter.belongs()).sort((a, b) => a.rank - b.rank);
  // The last leaves first, so that none is admitted here as those before it go. They join the other line in order.
  for (const waiter of movers.toReversed()) waiter.leave();
  for (const waiter of movers) waiter.moveOn();
}
