export interface RetryAllowance {
  maxRetries: number;
  maxRetryWaitMs: number;
}

export interface RetryRequest {
  pool: string;
  /** Tells calls apart, since one call's second retry is never part of its first pause. */
  call: object;
  /** When the attempt that failed was sent. */
  sentAt: number;
  now: number;
  delayMs: number;
}

const SUCCESSES_PER_RETRY = 10;

/** The retries and the waiting that one run of a pipeline has left. */
export class RunBudget {
  readonly #allowance: RetryAllowance;
  #retries = 0;
  #waitedMs = 0;
  #successes = 0;
  /** Waits that overlap count once. */
  #waitingUntil = 0;
  /** By pool, the last pause that was paid for, and the calls that have sat it out. */
  readonly #pauses = new Map<string, { until: number; calls: WeakSet<object> }>();

  constructor(allowance: RetryAllowance) {
    this.#allowance = allowance;
  }

  /** Pays for a retry, or says what is lacking. */
  spend({ pool, call, sentAt, now, delayMs }: RetryRequest): 'retries_spent' | 'retry_wait_spent' | undefined {
    const pause = this.#pauses.get(pool);
    const shared = pause !== undefined && sentAt < pause.until && !pause.calls.has(call);
    if (!shared && this.#retries >= this.#allowance.maxRetries) return 'retries_spent';
    const extraMs = Math.max(0, now + delayMs - Math.max(now, this.#waitingUntil));
    if (this.#waitedMs + extraMs > this.#allowance.maxRetryWaitMs) return 'retry_wait_spent';

    this.#waitedMs += extraMs;
    this.#waitingUntil = Math.max(this.#waitingUntil, now + delayMs);
    if (shared) {
      pause.calls.add(call);
    } else {
      this.#retries += 1;
      this.#pauses.set(pool, { until: now + delayMs, calls: new WeakSet([call]) });
    }
    return undefined;
  }

  /** Ten successes earn back a retry, with its part of the waiting. */
  succeeded(): void {
    if (this.#retries === 0 && this.#waitedMs === 0) return;
    this.#successes += 1;
    if (this.#successes < SUCCESSES_PER_RETRY) return;
    const { maxRetries, maxRetryWaitMs } = this.#allowance;
    this.#successes = 0;
    this.#retries = Math.max(0, this.#retries - 1);
    this.#waitedMs = Math.max(0, this.#waitedMs - maxRetryWaitMs / maxRetries);
  }
}
