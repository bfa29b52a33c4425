import type { RunRecord } from '../store/store.js';

// A limit says little against an entry, and a daily one takes many tries to outlast.
const TRANSIENT_ALLOWANCE = 10;

export function keepsFailing({ attempts, transientFailures }: RunRecord, maxAttempts: number): boolean {
  return attempts - transientFailures >= maxAttempts || attempts >= maxAttempts * TRANSIENT_ALLOWANCE;
}

const FAILURES_BEFORE_REST = 3;
const LONGEST_REST_MS = 60_000;

/**
 * Keeps a watch from sending a whole queue against a limit that is still there. A rest is short, since the entries of
 * one name need not all wait on the same quota.
 */
export class Rests {
  readonly #names = new Map<string, { failures: number; until: number }>();

  isResting(name: string, time: number): boolean {
    return time < (this.#names.get(name)?.until ?? 0);
  }

  succeeded(name: string): void {
    this.#names.delete(name);
  }

  failed(name: string, retryAt: number, time: number): void {
    const failures = (this.#names.get(name)?.failures ?? 0) + 1;
    const until = failures < FAILURES_BEFORE_REST ? 0 : Math.min(retryAt, time + LONGEST_REST_MS);
    this.#names.set(name, { failures, until });
  }
}
