import { countsRequests } from '../limiter.js';
import type { LimitName, Problem, Provider, ProviderError, SimulatedRequest } from '../types.js';
import { duration, inputAndOutputLimit, rateLimitHeaders, retryAfter, retryAfterWithMs, statusText } from './common.js';

const ORGANIZATION = 'org-simulator';

function limitInWords(name: LimitName, minute: string): string {
  if (name === 'concurrency') return 'concurrent requests';
  const period = name === 'rpd' || name === 'tpd' ? 'day' : minute;
  const unit = countsRequests(name) ? 'requests' : 'tokens';
  return `${unit} per ${period} (${name.slice(-3).toUpperCase()})`;
}

function limitError(problem: Problem, { model }: SimulatedRequest, minute: string): ProviderError {
  const { name, limit, used, requested, waitMs } = problem;
  const where = `for ${model} in organization ${ORGANIZATION} on ${limitInWords(name, minute)}: Limit ${limit}`;
  const advice = waitMs === undefined ? '' : ` Please try again in ${duration(waitMs)}.`;
  const message =
    problem.kind === 'over_limit'
      ? `Request too large ${where}, Requested ${requested}. Reduce the input or output tokens.`
      : `Rate limit reached ${where}, Used ${used}, Requested ${requested}.${advice}`;
  return { status: 429, type: countsRequests(name) ? 'requests' : 'tokens', code: 'rate_limit_exceeded', message };
}

function explain(problem: Problem, request: SimulatedRequest): ProviderError {
  const { kind, status, limit, requested } = problem;
  switch (kind) {
    case 'rate_limit':
    case 'daily':
    case 'over_limit':
      return { ...limitError(problem, request, 'min'), headers: retryAfterWithMs(problem) };
    case 'spend':
      return {
        status: 429,
        type: 'insufficient_quota',
        code: 'insufficient_quota',
        message: 'You exceeded your current quota. Check your plan and billing details at https://platform.openai.com.',
      };
    case 'overload':
      return { status: 503, type: 'server_error', code: 'server_is_overloaded', message: 'The server is overloaded.' };
    case 'context':
      return {
        status: 400,
        type: 'invalid_request_error',
        code: 'context_length_exceeded',
        message: `This model's maximum context length is ${limit} tokens. However, your messages resulted in ${requested} tokens.`,
      };
    case 'status':
      return {
        status,
        type: status < 500 ? 'invalid_request_error' : 'server_error',
        code: status === 401 ? 'invalid_api_key' : undefined,
        message: statusText(status),
      };
  }
}

export const openai: Provider = {
  refill: 'continuous',
  reserve: ({ inputTokens, maxTokens = 0 }) => Math.max(inputTokens, maxTokens),
  countsRefused: true,
  headers: ({ rpm, rpd, tpm }, { id }) => ({
    'openai-organization': ORGANIZATION,
    'x-request-id': `req_sim${id}`,
    ...rateLimitHeaders({ requests: rpm ?? rpd, tokens: tpm }, duration),
  }),
  explain,
  errorBody: ({ message, type, code }) => ({ error: { message, type, param: null, code: code ?? null } }),
};

export const groq: Provider = {
  refill: 'continuous',
  reserve: inputAndOutputLimit,
  settle: ({ maxTokens }, { input, cacheRead, output }) => input - cacheRead + (maxTokens ?? output),
  // Groq's request headers are for the day. Its requests per minute have none.
  headers: ({ rpd, tpm }, { id }) => ({
    'x-groq-region': 'simulator',
    'x-request-id': `req_sim${id}`,
    ...rateLimitHeaders({ requests: rpd, tokens: tpm }, duration),
  }),
  explain(problem, request) {
    switch (problem.kind) {
      case 'rate_limit':
      case 'daily':
        return { ...limitError(problem, request, 'minute'), headers: retryAfter(problem) };
      case 'over_limit':
        return { ...limitError(problem, request, 'minute'), status: 413 };
      case 'spend':
        return {
          status: 400,
          type: 'invalid_request_error',
          code: 'blocked_api_access',
          message: 'API access is blocked because a spend limit was reached.',
        };
      case 'overload':
        return {
          status: 498,
          type: 'capacity_exceeded',
          code: 'capacity_exceeded',
          message: 'Flex tier capacity exceeded.',
        };
      default:
        return explain(problem, request);
    }
  },
  errorBody: openai.errorBody,
};
