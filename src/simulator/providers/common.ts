import { STATUS_CODES } from 'node:http';
import type { HeaderMap, Problem, Reading, SimulatedRequest, TokenUsage } from '../types.js';

export const inputOnly = (request: SimulatedRequest) => request.inputTokens;
export const inputAndOutputLimit = (request: SimulatedRequest) => request.inputTokens + (request.maxTokens ?? 0);
export const tokensUsed = (_request: SimulatedRequest, usage: TokenUsage) => usage.input + usage.output;

export const statusText = (status: number) => STATUS_CODES[status] ?? 'Request failed';

export function retryAfter({ waitMs }: Problem): HeaderMap {
  return waitMs === undefined ? {} : { 'retry-after': String(Math.ceil(waitMs / 1000)) };
}

export function retryAfterWithMs(problem: Problem): HeaderMap {
  return problem.waitMs === undefined ? {} : { ...retryAfter(problem), 'retry-after-ms': String(problem.waitMs) };
}

/** As Go prints a duration: `6ms`, `8.64s`, `1h0m0s`. */
export function duration(ms: number): string {
  if (ms < 1000) return ms === 0 ? '0s' : `${ms}ms`;
  const hours = Math.floor(ms / 3_600_000);
  const minutes = Math.floor(ms / 60_000) % 60;
  return `${hours ? `${hours}h` : ''}${hours || minutes ? `${minutes}m` : ''}${(ms % 60_000) / 1000}s`;
}

/** `x-ratelimit-{limit,remaining,reset}-{name}`, for each limit that is set. */
export function rateLimitHeaders(
  readings: Record<string, Reading | undefined>,
  reset?: (ms: number) => string,
): HeaderMap {
  const headers: HeaderMap = {};
  for (const [name, reading] of Object.entries(readings)) {
    if (!reading) continue;
    headers[`x-ratelimit-limit-${name}`] = String(reading.limit);
    headers[`x-ratelimit-remaining-${name}`] = String(reading.remaining);
    if (reset) headers[`x-ratelimit-reset-${name}`] = reset(reading.resetMs);
  }
  return headers;
}
