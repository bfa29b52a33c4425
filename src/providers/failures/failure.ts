import type { LimitReading } from '../../events/events.js';
import type { Failure, LimitKind } from '../../events/outcomes.js';
import type { Json } from '../json/values.js';
import { DAY, timeUntil } from '../limits/time.js';
import type { Answer, HeaderSource, RequestFacts } from '../types.js';
import { classOf, isLimitError } from './classes.js';
import { isSafeCode } from './codes.js';
import { detailsOf } from './details.js';
import { namedLimits, type NamedLimit } from './named-limits.js';
import { serverNow, waitInError, waitInHeaders } from './waits.js';

/** A response, apart from its body. */
export interface Exchange {
  request: RequestFacts;
  status: number;
  headers: HeaderSource;
  now: number;
  limits: LimitReading[] | undefined;
}

/** Our estimate is rough, so it has to pass a limit by this much to count as proof. */
const ESTIMATE_MARGIN = 1.5;

export function isSuccess(status: number): boolean {
  return status >= 200 && status < 300;
}

/** The headers' readings, and those that only the error gives. */
function withNamed(limits: LimitReading[], named: NamedLimit[]): LimitReading[] {
  const all = [...limits];
  for (const { kind, windowMs, limit, used } of named) {
    if (!kind || !windowMs || !limit) continue;
    if (all.some((reading) => reading.kind === kind && reading.windowMs === windowMs)) continue;
    all.push({ kind, windowMs, limit, ...(used !== undefined && { remaining: Math.max(0, limit - used) }) });
  }
  return all;
}

/** Where the message does not say which limit was hit, a code, Azure's header or an empty gauge may. */
function kindHit(codes: string[], { headers, limits }: Exchange): LimitKind | undefined {
  const hints = [...codes, headers.get('x-ratelimit-type')?.toLowerCase()];
  const hinted = hints.find((hint) => hint === 'tokens' || hint === 'requests');
  return hinted ?? limits?.find((reading) => reading.remaining === 0)?.kind;
}

/** Anthropic, Azure and Google answer a prompt that is larger than the whole limit with an ordinary 429. */
function cannotFit(request: RequestFacts, { kind, limit, remaining = limit }: LimitReading): boolean {
  // Anthropic does not count cached input, so there only a refusal with the limit untouched is proof.
  const counted = kind === 'tokens' || (kind === 'input_tokens' && remaining === limit);
  return counted && (request.estimatedInputTokens ?? 0) > (limit ?? Infinity) * ESTIMATE_MARGIN;
}

/** Classifies an error: the body of a failed response, or one found inside a successful response. */
export function failedAnswer(error: Json, exchange: Exchange): Answer {
  const { request, headers, now } = exchange;
  const inBody = isSuccess(exchange.status);
  const details = detailsOf(error, inBody ? undefined : headers.get('x-amzn-errortype'));
  const { message } = details;
  const signs = { status: inBody ? details.status : exchange.status, codes: details.codes.join(' '), message };
  const isLimit = isLimitError(signs);
  const named = isLimit ? namedLimits(details) : [];
  const limits = withNamed(exchange.limits ?? [], named);

  // The headers of a successful response were written before its error, and can hold a wait that means nothing.
  let waitMs = (inBody ? undefined : waitInHeaders(headers, now)) ?? waitInError(details, serverNow(headers, now));
  if (signs.status === 429 && !inBody) waitMs ??= timeUntil(headers.get('x-ratelimit-reset'), now);

  const hit: NamedLimit = { ...named[0] };
  if (isLimit) {
    hit.kind ??= kindHit(details.codes, exchange);
    if (/\blimit: 0\b/.test(message)) hit.limit = 0;
    hit.windowMs ??= limits.find((reading) => reading.remaining === 0 && reading.windowMs >= DAY)?.windowMs;
  }
  const { class: found, limit } = classOf({ ...signs, named: hit, waitMs });
  const failure: Failure = { class: found, status: exchange.status };
  if (found === 'rate_limited' && hit.requested === undefined) {
    if (limits.some((reading) => reading.kind === limit && cannotFit(request, reading))) failure.class = 'too_large';
  }
  const code = details.codes.find(isSafeCode);
  if (limit) failure.limit = limit;
  if (code) failure.code = code;
  if (waitMs !== undefined) failure.retryAfterMs = waitMs;
  if (inBody) failure.inBody = true;
  return { outcome: failure.class, failure, ...(limits.length > 0 && { limits }) };
}
