import { countsRequests } from '../limiter.js';
import type { HeaderMap, Provider } from '../types.js';
import { inputAndOutputLimit, rateLimitHeaders, retryAfterWithMs } from './common.js';
import { openai } from './openai.js';

export const azure: Provider = {
  refill: 'fixed',
  reserve: inputAndOutputLimit,
  countsRefused: true,
  headers({ rpm, tpm }, { id, model }) {
    const headers: HeaderMap = {
      'apim-request-id': `sim-${id}`,
      'x-ms-deployment-name': encodeURIComponent(model),
      'x-ms-region': 'East US',
      ...rateLimitHeaders({ requests: rpm, tokens: tpm }, (ms) => String(Math.ceil(ms / 1000))),
    };
    if (rpm) headers['x-ratelimit-renewalperiod-requests'] = String(rpm.windowMs / 1000);
    if (tpm) headers['x-ratelimit-renewalperiod-tokens'] = String(tpm.windowMs / 1000);
    return headers;
  },
  explain(problem, request) {
    const requests = countsRequests(problem.name);
    switch (problem.kind) {
      // Azure answers a request that can never fit as it does any other.
      case 'over_limit':
      case 'rate_limit':
        return {
          status: 429,
          code: 'RateLimitReached',
          message: `Your requests to ${request.model} have exceeded the ${requests ? 'call' : 'token'} rate limit of your pricing tier.`,
          headers: { ...retryAfterWithMs(problem), 'x-ratelimit-type': requests ? 'Requests' : 'Tokens' },
        };
      case 'daily':
      case 'spend':
        return {
          status: 403,
          code: 'QuotaExceeded',
          message: `Out of ${requests ? 'call volume' : 'token'} quota.`,
          headers: retryAfterWithMs(problem),
        };
      case 'overload':
        return {
          status: 429,
          code: 'NoCapacity',
          message: 'The system is currently experiencing high demand.',
          headers: retryAfterWithMs(problem),
        };
      default:
        return openai.explain(problem, request);
    }
  },
  errorBody: ({ code, type, message }) => ({ error: { code, type, message } }),
};
