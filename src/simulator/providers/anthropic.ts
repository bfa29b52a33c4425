import type { HeaderMap, LimitName, Provider, Reading } from '../types.js';
import { inputOnly, retryAfter, statusText } from './common.js';

const LIMITS: Partial<Record<LimitName, string>> = {
  rpm: 'requests per minute',
  tpm: 'tokens per minute',
  itpm: 'input tokens per minute',
  otpm: 'output tokens per minute',
  concurrency: 'concurrent connections',
};
const ERROR_TYPES: Record<number, string> = {
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

function sum(input: Reading | undefined, output: Reading | undefined): Reading | undefined {
  if (!input || !output) return input ?? output;
  return {
    ...input,
    limit: input.limit + output.limit,
    remaining: input.remaining + output.remaining,
    resetMs: Math.max(input.resetMs, output.resetMs),
  };
}

/** In whole seconds, as Anthropic gives it, unless the window is too short for that. */
function resetInstant({ resetMs, windowMs }: Reading, now: number): string {
  const step = windowMs < 60_000 ? 1 : 1000;
  return new Date(Math.ceil((now + resetMs) / step) * step).toISOString().replace('.000', '');
}

export const anthropic: Provider = {
  refill: 'continuous',
  reserve: inputOnly,
  settle: (_request, { input, cacheRead, output }) => input - cacheRead + output,
  headers({ rpm, tpm, itpm, otpm }, { id, at }) {
    const headers: HeaderMap = { 'anthropic-organization-id': 'org-simulator', 'request-id': `req_sim${id}` };
    const readings = { requests: rpm, tokens: tpm ?? sum(itpm, otpm), 'input-tokens': itpm, 'output-tokens': otpm };
    for (const [name, reading] of Object.entries(readings)) {
      if (!reading) continue;
      const step = name === 'requests' ? 1 : 1000;
      headers[`anthropic-ratelimit-${name}-limit`] = String(reading.limit);
      headers[`anthropic-ratelimit-${name}-remaining`] = String(
        Math.min(reading.limit, Math.round(reading.remaining / step) * step),
      );
      headers[`anthropic-ratelimit-${name}-reset`] = resetInstant(reading, at);
    }
    return headers;
  },
  explain(problem) {
    const { kind, name, limit, requested, status } = problem;
    switch (kind) {
      // A request that can never fit is answered like any other, with a wait that will not help.
      case 'over_limit':
      case 'rate_limit':
        return {
          status: 429,
          message: `This request would exceed your organization's rate limit of ${limit.toLocaleString('en-US')} ${LIMITS[name]}.`,
          headers: { ...retryAfter(problem), 'x-should-retry': 'true' },
        };
      // Anthropic has no daily limit. Its nearest kin is the spend limit.
      case 'daily':
      case 'spend':
        return {
          status: 429,
          code: 'enforced_spend_limit_reached',
          message: 'Your organization has reached its spend limit.',
        };
      case 'overload':
        return { status: 529, message: 'Overloaded' };
      case 'context':
        return { status: 400, message: `prompt is too long: ${requested} tokens > ${limit} maximum` };
      case 'status':
        return { status, message: statusText(status) };
    }
  },
  errorBody({ status, message, code }) {
    const type = ERROR_TYPES[status] ?? (status < 500 ? 'invalid_request_error' : 'api_error');
    return { type: 'error', error: { type, message, details: code ? { error_code: code } : undefined } };
  },
};
