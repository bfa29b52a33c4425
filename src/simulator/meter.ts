import type { Reading, Refill } from './types.js';

// Absorbs rounding, so that a request sent after exactly the advertised wait fits.
const SLACK = 1e-6;

/** One limit: an amount for each window. A fixed window is counted from the meter's first request. */
export class Meter {
  readonly limit: number;
  readonly #windowMs: number;
  readonly #refill: Refill;
  #used = 0;
  /** When `#used` was last brought up to date or, for a fixed window, when that began. */
  #since: number;

  constructor(limit: number, windowMs: number, refill: Refill, now: number) {
    this.limit = limit;
    this.#windowMs = windowMs;
    this.#refill = refill;
    this.#since = now;
  }

  #advance(now: number): void {
    const elapsed = Math.max(0, now - this.#since);
    const windows = this.#refill === 'fixed' ? Math.floor(elapsed / this.#windowMs) : elapsed / this.#windowMs;
    this.#used = Math.max(0, this.#used - windows * this.limit);
    this.#since += windows * this.#windowMs;
  }

  /** Time until `amount` fits. */
  waitMs(amount: number, now: number): number {
    this.#advance(now);
    const excess = this.#used + amount - this.limit;
    if (excess <= SLACK) return 0;
    const windows = this.limit === 0 ? 1 : excess / this.limit;
    if (this.#refill === 'continuous') return Math.ceil(windows * this.#windowMs - SLACK);
    return Math.ceil(this.#since + Math.ceil(windows) * this.#windowMs - now);
  }

  take(amount: number, now: number): void {
    this.#advance(now);
    this.#used += amount;
  }

  /** Corrects what was taken at `takenAt`. A fixed window that has closed since gives nothing back. */
  correct(difference: number, takenAt: number, now: number): void {
    this.#advance(now);
    if (difference < 0 && this.#refill === 'fixed' && takenAt < this.#since) return;
    this.#used = Math.max(0, this.#used + difference);
  }

  read(now: number): Reading {
    const resetMs = this.waitMs(this.limit, now);
    const remaining = Math.max(0, Math.floor(this.limit - this.#used + SLACK));
    return { limit: this.limit, remaining, resetMs, windowMs: this.#windowMs };
  }
}
