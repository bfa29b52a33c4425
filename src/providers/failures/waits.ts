import { DAY, durationIn, HOUR, MINUTE, numberIn, SECOND, timeUntil } from '../limits/time.js';
import type { HeaderSource } from '../types.js';
import type { ErrorDetails } from './details.js';

const IN_PROSE =
  /(?:again|retry|wait)(?: in| after)? (?:(\d[\d.hms]{0,30}[hms])\b|(\d{1,12}(?:\.\d{1,12})?) (milli|sec|min|hour|day))/i;
const RESETS_AT = /resets at: (\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d) UTC/;
const UNITS: Record<string, number> = { milli: 1, sec: SECOND, min: MINUTE, hour: HOUR, day: DAY };

/** A date is by the server's clock. Its `Date` header has whole seconds, so it counts only where the clocks differ by more. */
export function serverNow(headers: HeaderSource, now: number): number {
  const stated = Date.parse(headers.get('date') ?? '');
  return Math.abs(stated - now) > 2 * SECOND ? stated : now;
}

/** Azure has sent `retry-after-ms: 0` beside `retry-after: 1`, so a 0 gives way to any other hint. */
export function waitInHeaders(headers: HeaderSource, now: number): number | undefined {
  const exact = numberIn(headers.get('retry-after-ms') ?? headers.get('x-amz-retry-after'));
  // LiteLLM passes on its router's and its upstream's headers only under a prefix.
  const wait = headers.get('retry-after') ?? headers.get('llm_provider-retry-after');
  return exact || (timeUntil(wait, serverNow(headers, now)) ?? exact);
}

export function waitInError({ details, message, headers }: ErrorDetails, now: number): number | undefined {
  for (const { retryDelay } of details) if (typeof retryDelay === 'string') return durationIn(retryDelay);
  const reset = headers['X-RateLimit-Reset'] ?? headers['x-ratelimit-reset'];
  if (typeof reset === 'string' || typeof reset === 'number') return timeUntil(String(reset), now);
  const [, day, time] = RESETS_AT.exec(message) ?? [];
  if (day) return timeUntil(`${day}T${time}Z`, now);
  const [, duration, amount, unit] = IN_PROSE.exec(message) ?? [];
  return unit ? Math.round(Number(amount) * (UNITS[unit.toLowerCase()] ?? 0)) : durationIn(duration);
}
