import { describe, expect, test } from 'vitest';
import { PromptTooLargeError, RetryBudgetError } from '../../dist/protection/errors.js';
import { isRetryable, retryDelay } from '../../dist/protection/retry-policy.js';
import { RunBudget } from '../../dist/protection/run-budget.js';

describe('the retry policy', () => {
  test.each([
    ['rate_limited', 429, true],
    ['overloaded', 529, true],
    ['error', 500, true],
    ['connection_error', undefined, true],
    ['timeout', undefined, true],
    ['error', 400, false],
    ['error', 401, false],
    ['rate_limited', 403, false],
    ['too_large', 429, false],
    ['quota_exhausted', 429, false],
  ])('%s with status %s is retried: %s', (name, status, expected) => {
    expect(isRetryable({ class: name, status })).toBe(expected);
  });

  test('our back-off doubles with 20% either way, and is longer for overload', () => {
    const delays = (name, retry) => [0, 0.5, 1].map((random) => Math.round(retryDelay({ class: name }, retry, random)));
    expect(delays('rate_limited', 1)).toEqual([800, 1000, 1200]);
    expect(delays('rate_limited', 3)).toEqual([3200, 4000, 4800]);
    expect(delays('overloaded', 1)).toEqual([1600, 2000, 2400]);
  });

  test("a provider's wait is never shortened", () => {
    const failure = { class: 'rate_limited', retryAfterMs: 70_000 };
    expect([0, 1].map((random) => retryDelay(failure, 1, random))).toEqual([70_000, 84_000]);
  });
});

describe("a run's budget", () => {
  const newRun = () => new RunBudget({ maxRetries: 3, maxRetryWaitMs: 90_000 });
  const retry = (run, now, more) => run.spend({ pool: 'a', call: {}, sentAt: now, now, delayMs: 1000, ...more });

  test('allows three retries, and ten successes earn one back', () => {
    const run = newRun();
    expect([0, 2000, 4000, 6000].map((now) => retry(run, now))).toEqual([...Array(3), 'retries_spent']);
    for (let count = 0; count < 9; count++) run.succeeded();
    expect(retry(run, 8000)).toBe('retries_spent');
    run.succeeded();
    expect([10_000, 12_000].map((now) => retry(run, now))).toEqual([undefined, 'retries_spent']);
  });

  test('successes cannot be saved up beforehand', () => {
    const run = newRun();
    for (let count = 0; count < 100; count++) run.succeeded();
    expect([0, 2000, 4000, 6000].map((now) => retry(run, now)).at(-1)).toBe('retries_spent');
  });

  test('calls that sit out one pause together spend one retry and one wait', () => {
    const run = newRun();
    for (const start of [0, 30_000, 60_000]) {
      for (let count = 0; count < 50; count++) expect(retry(run, start + count, { delayMs: 25_000 })).toBeUndefined();
    }
    expect(retry(run, 90_000)).toBe('retries_spent');
  });

  test("another pool's pause, or the same call failing again, is another retry", () => {
    const run = newRun();
    const call = {};
    expect([retry(run, 0, { call }), retry(run, 1, { call }), retry(run, 2, { pool: 'b' })]).toEqual([...Array(3)]);
    expect(retry(run, 3, { pool: 'c' })).toBe('retries_spent');
  });

  test('a wait that would pass 90 s is refused before it begins', () => {
    const run = newRun();
    expect([0, 60_000].map((now) => retry(run, now, { delayMs: 50_000 }))).toEqual([undefined, 'retry_wait_spent']);
  });
});

test('errors are recognised by another copy of the package', async () => {
  const other = await import('../../dist/protection/errors.js?copy');
  const failure = { class: 'rate_limited', limit: 'tokens' };
  const error = new other.RetryBudgetError({
    reason: 'retries_spent',
    failure,
    attempts: 4,
    retryAfterMs: 1500,
    pool: 'p',
  });
  expect(other.RetryBudgetError).not.toBe(RetryBudgetError);
  expect([RetryBudgetError, PromptTooLargeError, Error].map((type) => error instanceof type)).toEqual([
    true,
    false,
    true,
  ]);
  expect([null, new Error('x')].some((value) => value instanceof RetryBudgetError)).toBe(false);
  expect(error.message).toBe(
    'The run has no retries left: rate limited on tokens after 4 attempts (pool p). Try again in 2 s.',
  );
});
