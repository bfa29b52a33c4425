import type { HeaderMap, Provider } from '../types.js';
import { inputOnly, statusText, tokensUsed } from './common.js';

export const cohere: Provider = {
  refill: 'fixed',
  reserve: inputOnly,
  settle: tokensUsed,
  headers: ({ rpm }): HeaderMap =>
    rpm
      ? { 'x-trial-endpoint-call-limit': String(rpm.limit), 'x-trial-endpoint-call-remaining': String(rpm.remaining) }
      : {},
  explain({ kind, name, limit, requested, status }) {
    if (name === 'concurrency') return { status: 429, message: 'Too many concurrent requests.' };
    switch (kind) {
      case 'rate_limit':
        return {
          status: 429,
          message: `Your key is limited to ${limit} ${name.endsWith('tpm') ? 'tokens' : 'API calls'} / minute.`,
        };
      // Its long quota is for the month.
      case 'daily':
      case 'spend':
        return { status: 429, message: `You are using a Trial key, which is limited to ${limit} API calls / month.` };
      case 'overload':
        return { status: 503, message: statusText(503) };
      case 'over_limit':
      case 'context':
        return {
          status: 400,
          message: `too many tokens: the prompt cannot exceed ${limit} tokens, received ${requested}`,
        };
      case 'status':
        return { status, message: statusText(status) };
    }
  },
  errorBody: ({ message }) => ({ message }),
};
