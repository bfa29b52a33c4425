import { isLimit, type Failure, type FailureClass } from '../events/outcomes.js';
import { activeRuntime } from '../events/runtime.js';
import type { Flaw } from './evidence.js';
import { causesOf, isTimeout, statusOf } from './thrown.js';

const BY_STATUS: Record<number, FailureClass> = {
  402: 'quota_exhausted',
  408: 'timeout',
  413: 'too_large',
  429: 'rate_limited',
  503: 'overloaded',
  529: 'overloaded',
};

// Tried before the status, since a spent quota may come as a 429 or a 400, and an error in a stream has none.
const BY_NAME: [RegExp, FailureClass][] = [
  [/^(insufficient_quota|ServiceQuotaExceededException)$/i, 'quota_exhausted'],
  [/^(RateLimitError|rate_limit_error|rate_limit_exceeded|ThrottlingException)$/i, 'rate_limited'],
  [/^(overloaded_error|server_is_overloaded|ServiceUnavailableException)$/i, 'overloaded'],
  [/^(APIConnectionError|ECONNRESET|ECONNREFUSED|EAI_AGAIN|UND_ERR_SOCKET)$/, 'connection_error'],
];

/** What went wrong with the model call behind an error. Nothing, for an error that no call explains. */
export function flawBehind(error: unknown): Flaw | undefined {
  const own = causesOf(error).find((link) => 'failure' in link && isOurs(link.name)) as
    | { name: string; reason?: string; failure?: Failure; retryAfterMs?: number }
    | undefined;
  if (own?.name === 'TruncatedStreamError' || own?.reason === 'truncated') return { reason: 'truncated' };
  const failure = own?.failure
    ? { ...own.failure, retryAfterMs: own.retryAfterMs ?? own.failure.retryAfterMs }
    : (watchedFailure(error) ?? apparentFailure(error));
  return failure && { reason: failure.class, failure };
}

/** More quota or capacity would have avoided it. */
export function isLimitFlaw(flaw: Flaw | undefined): flaw is Flaw & { reason: FailureClass } {
  return flaw !== undefined && flaw.reason !== 'lesser' && isLimit(flaw.reason);
}

/** The same request may well succeed later, unlike one that the provider found fault with. */
export function isTransient(flaw: Flaw): boolean {
  const { reason, failure } = flaw;
  if (reason === 'error') return failure?.inBody === true || (failure?.status ?? 0) >= 500;
  return reason === 'truncated' || reason === 'timeout' || reason === 'connection_error' || isLimitFlaw(flaw);
}

function isOurs(name: unknown): boolean {
  return typeof name === 'string' && /^(RetryBudget|PromptTooLarge|TruncatedStream|IncompleteRun)Error$/.test(name);
}

function watchedFailure(error: unknown): Failure | undefined {
  const call = activeRuntime()?.callBehind(error);
  const masksLimit = call?.outcome === 'timeout' || call?.outcome === 'connection_error';
  return (masksLimit && call.limited?.last) || call?.failure;
}

function apparentFailure(error: unknown): Failure | undefined {
  const names = causesOf(error).flatMap((link) => [link.name, link.constructor?.name, link.code, link.type]);
  const status = statusOf(error);
  const named = BY_NAME.find(([pattern]) => names.some((name) => typeof name === 'string' && pattern.test(name)));
  if (named) return { class: named[1], status };
  if (status !== undefined && status >= 400) return { class: BY_STATUS[status] ?? 'error', status };
  return isTimeout(error) ? { class: 'timeout' } : undefined;
}
