import type { Provider } from '../types.js';
import { inputOnly, statusText, tokensUsed } from './common.js';

export const openrouter: Provider = {
  refill: 'fixed',
  reserve: inputOnly,
  settle: tokensUsed,
  // Its limits show only on its own 429s.
  headers: () => ({}),
  explain({ kind, name, limit, used, requested, waitMs, status }, request) {
    const headers = {
      'x-ratelimit-limit': String(limit),
      'x-ratelimit-remaining': String(limit - used),
      ...(waitMs !== undefined && { 'x-ratelimit-reset': String(Math.ceil(request.at + waitMs)) }),
    };
    switch (kind) {
      case 'rate_limit':
        return {
          status: 429,
          type: 'rate_limit_exceeded',
          message: 'Rate limit exceeded.',
          headers: name === 'rpm' ? headers : {},
        };
      case 'daily':
        return {
          status: 429,
          type: 'rate_limit_exceeded',
          message: 'Rate limit exceeded: free-models-per-day.',
          headers,
        };
      case 'spend':
        return { status: 402, type: 'payment_required', message: 'Insufficient credits.' };
      case 'overload':
        return { status: 503, type: 'provider_overloaded', message: 'The provider is overloaded.' };
      case 'over_limit':
      case 'context':
        return {
          status: 400,
          type: 'context_length_exceeded',
          message: `This endpoint's maximum context length is ${limit} tokens. However, you requested about ${requested} tokens.`,
        };
      case 'status':
        return { status, message: statusText(status) };
    }
  },
  errorBody: ({ status, message, type }) => ({ error: { code: status, message, metadata: { error_type: type } } }),
};
