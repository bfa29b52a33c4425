import { ManualClock } from '../../budget/clock.js';
import type { Limit } from '../../budget/ledger.js';
import { type Lease, PoolBudget } from '../../budget/pool-budget.js';
import { count } from '../format.js';
import { Column, percentile } from '../collections.js';
import type { Uses } from '../tally/uses.js';

const MAX_CALLS = 20_000_000;
export const MAX_WAITING = 100_000;

export interface Waits {
  calls: number;
  /** Of the calls that got through. */
  delayedShare: number;
  p50WaitMs: number;
  p95WaitMs: number;
  maxWaitMs: number;
  /** Larger than a whole limit. */
  tooLarge: number;
  /** Found the line full: the demand is far beyond the limits. */
  turnedAway: number;
}

/** Sends the demand through the budget that protection uses, on a clock of its own. Each call counts `growth` times. */
export function replay({ order, at, charges }: Uses, limits: Limit[], growth: number): Waits {
  const calls = Math.round(order.length * growth);
  if (calls > MAX_CALLS) {
    throw new Error(
      `a replay is limited to ${count(MAX_CALLS)} calls, and this one has ${count(calls)}. Use a shorter log or less --growth.`,
    );
  }
  const start = at[order[0]!]!;
  const clock = new ManualClock();
  const budget = new PoolBudget(clock, { limits, maxWaiting: MAX_WAITING });
  const waits = new Column(Float32Array);
  let [sent, delayed, tooLarge, turnedAway] = [0, 0, 0, 0];
  const refuse = () => turnedAway++;
  const admit = (lease: Lease) => {
    waits.push(lease.waitedMs);
    if (lease.waitedMs > 0) delayed++;
    lease.release();
  };

  order.forEach((row, index) => {
    clock.advanceTo(at[row]! - start);
    const charge = Object.fromEntries(limits.map(({ kind }) => [kind, charges[kind][row]!]));
    const fits = limits.every(({ kind, limit }) => charge[kind]! <= limit);
    for (; sent < Math.round((index + 1) * growth); sent++) {
      if (fits) budget.request({ charge, admit, refuse });
      else tooLarge++;
    }
  });
  clock.runAll();

  const sorted = waits.values().sort();
  const wait = (share: number) => Math.round(percentile(sorted, share) ?? 0);
  const delayedShare = delayed / Math.max(1, sorted.length);
  return { calls, delayedShare, p50WaitMs: wait(0.5), p95WaitMs: wait(0.95), maxWaitMs: wait(1), tooLarge, turnedAway };
}
