import type { Failure, FailureClass } from '../events/outcomes.js';

const JITTER = 0.2;
const LONGEST_BACKOFF_MS = 60_000;

/** The first back-off of each class that is retried. It doubles with each retry. */
const FIRST_BACKOFF_MS: Partial<Record<FailureClass, number>> = {
  rate_limited: 1000,
  overloaded: 2000,
  timeout: 2000,
  connection_error: 2000,
  error: 2000,
};

export function isRetryable({ class: failureClass, status = 0 }: Failure): boolean {
  if (failureClass === 'error') return status === 408 || status === 409 || (status >= 500 && status !== 501);
  return failureClass in FIRST_BACKOFF_MS && status !== 400 && status !== 401 && status !== 403;
}

/** The wait before retry number `retry`, from 1. `random` is in [0, 1). It is never less than the provider asked. */
export function retryDelay(failure: Failure, retry: number, random: number): number {
  if (failure.retryAfterMs) return failure.retryAfterMs * (1 + JITTER * random);
  const backoff = Math.min(LONGEST_BACKOFF_MS, (FIRST_BACKOFF_MS[failure.class] ?? 0) * 2 ** (retry - 1));
  return backoff * (1 - JITTER + 2 * JITTER * random);
}
