import { duration } from '../events/duration.js';
import type { CallEvent } from '../events/events.js';
import type { Failure } from '../events/outcomes.js';

const LIMIT_NAMES: Record<NonNullable<Failure['limit']>, string> = {
  requests: 'request',
  tokens: 'token',
  input_tokens: 'input token',
  output_tokens: 'output token',
  concurrency: 'concurrency',
  spend: 'spend',
  context: 'context',
};

function withArticle(phrase: string): string {
  return `${/^[aeiou]/.test(phrase) ? 'an' : 'a'} ${phrase}`;
}

function nameOf(failure: Failure): string {
  const limit = failure.limit ? `${LIMIT_NAMES[failure.limit]} ` : '';
  switch (failure.class) {
    case 'rate_limited':
      return withArticle(failure.limit === 'concurrency' ? 'concurrency limit' : `${limit}rate limit`);
    case 'quota_exhausted':
      return `an exhausted ${limit}quota`;
    case 'overloaded':
      return 'an overloaded provider';
    case 'too_large':
      return `a request too large for the ${limit}limit`;
    case 'timeout':
      return 'a timeout';
    case 'connection_error':
      return 'a broken connection';
    case 'error':
      return 'an error';
  }
}

/** Such as "a token rate limit (2 x 429, told to wait 20 s)". */
export function describeFailure(failure: Failure, count = 1): string {
  const { status, code, retryAfterMs, inBody } = failure;
  const named =
    failure.class === 'error' || failure.class === 'connection_error' || failure.class === 'quota_exhausted';
  const what = inBody || status === undefined ? undefined : String(status);
  const details = [
    count > 1 ? `${count} x ${what ?? 'refused'}` : what,
    named ? code : undefined,
    retryAfterMs ? `told to wait ${duration(retryAfterMs)}` : undefined,
  ].filter(Boolean);
  return details.length > 0 ? `${nameOf(failure)} (${details.join(', ')})` : nameOf(failure);
}

/** The limit behind a call, where a timeout or a broken connection stands in front of it. */
export function maskedLimit(call: CallEvent): CallEvent['limited'] {
  const answered = call.status !== undefined && call.status < 400;
  const masks =
    call.outcome === 'timeout' || call.outcome === 'connection_error' || (call.outcome === 'cancelled' && !answered);
  return masks && call.limited?.last.class !== 'overloaded' ? call.limited : undefined;
}

export function causeOf(call: CallEvent): Failure | undefined {
  const heldUpAtExit = call.outcome === 'interrupted' && (call.status ?? 0) >= 400;
  return (heldUpAtExit ? call.limited : maskedLimit(call))?.last ?? call.failure;
}

/** What went wrong with a call, to follow "a call to <model>". */
export function describeTrouble(call: CallEvent): string {
  if (call.outcome === 'truncated') return 'was cut short';
  if (call.outcome === 'empty') return 'came back empty';
  if (call.outcome === 'output_limit') return 'was cut by its output limit';
  if (call.outcome === 'filtered') return 'was stopped by a content filter';
  const cause = causeOf(call);
  if (!cause) return 'was cut off by the process ending';
  const how = call.outcome === 'interrupted' ? 'was cut off by the process ending, while held up by' : 'failed on';
  return `${how} ${describeFailure(cause, cause.class === call.limited?.last.class ? call.limited.count : 1)}`;
}
