import { countsRequests } from '../limiter.js';
import type { Provider } from '../types.js';
import { inputOnly, rateLimitHeaders, statusText, tokensUsed } from './common.js';

export const mistral: Provider = {
  refill: 'fixed',
  reserve: inputOnly,
  settle: tokensUsed,
  headers: ({ rpm, tpm }, { id }) => ({
    'mistral-correlation-id': `sim-${id}`,
    ...rateLimitHeaders({ 'req-minute': rpm, 'tokens-minute': tpm }),
  }),
  explain({ kind, name, limit, used, requested, status }) {
    const limited = { status: 429, type: 'rate_limited', code: '1300', message: 'Rate limit exceeded' };
    const reading = { limit, remaining: limit - used, resetMs: 0, windowMs: 0 };
    switch (kind) {
      // Only the headers say which limit was met.
      case 'rate_limit':
      case 'over_limit':
        return {
          ...limited,
          headers:
            name === 'concurrency'
              ? {}
              : rateLimitHeaders({ [countsRequests(name) ? 'req-minute' : 'tokens-minute']: reading }),
        };
      // Its long quota is for the month.
      case 'daily':
      case 'spend':
        return { ...limited, headers: rateLimitHeaders({ 'tokens-month': { ...reading, remaining: 0 } }) };
      case 'overload':
        return {
          status: 429,
          type: 'service_tier_capacity_exceeded',
          code: '3505',
          message: 'Service tier capacity exceeded for this model.',
        };
      case 'context':
        return {
          status: 400,
          type: 'invalid_request_error',
          code: '3051',
          message: `Prompt contains ${requested} tokens, too large for model with ${limit} maximum context length`,
        };
      case 'status':
        return {
          status,
          type: status < 500 ? 'invalid_request_error' : 'internal_server_error',
          message: statusText(status),
        };
    }
  },
  errorBody: ({ message, type, code }) => ({ object: 'error', message, type, param: null, code: code ?? null }),
};
