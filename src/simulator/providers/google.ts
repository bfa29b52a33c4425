import { countsRequests } from '../limiter.js';
import type { Problem, Provider, ProviderError, SimulatedRequest } from '../types.js';
import { inputOnly, statusText } from './common.js';

const STATUS_NAMES: Record<number, string> = {
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
  503: 'UNAVAILABLE',
  504: 'DEADLINE_EXCEEDED',
};

function quotaFailure({ kind, name, limit, waitMs }: Problem, { model }: SimulatedRequest): ProviderError {
  const [metric, id] = countsRequests(name)
    ? ['requests', 'GenerateRequests']
    : ['input_token_count', 'GenerateContentInputTokens'];
  const quotaMetric = `generativelanguage.googleapis.com/generate_content_${metric}`;
  const quotaId = `${id}Per${kind === 'daily' ? 'Day' : 'Minute'}PerProjectPerModel`;
  const violation = { quotaMetric, quotaId, quotaDimensions: { model, location: 'global' }, quotaValue: String(limit) };
  const details: unknown[] = [{ '@type': 'type.googleapis.com/google.rpc.QuotaFailure', violations: [violation] }];
  if (waitMs !== undefined) {
    // Even a spent daily quota comes with a delay of under a minute.
    const delayMs = kind === 'daily' ? Math.min(waitMs, 30_000) : waitMs;
    details.push({ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: `${delayMs / 1000}s` });
  }
  const message = `You exceeded your current quota, please check your plan and billing details. Quota exceeded for metric: ${quotaMetric}, limit: ${limit}, model: ${model}`;
  return { status: 429, message, details };
}

export const gemini: Provider = {
  refill: 'fixed',
  reserve: inputOnly,
  headers: () => ({}),
  explain(problem, request) {
    const { kind, name, limit, requested, status } = problem;
    if (name === 'concurrency') return { status: 429, message: 'Too many concurrent requests.' };
    switch (kind) {
      case 'rate_limit':
      case 'daily':
      case 'over_limit':
        return quotaFailure(problem, request);
      case 'spend':
        return { status: 429, message: 'Your project has exceeded its spending cap.' };
      case 'overload':
        return { status: 503, message: 'The model is overloaded.' };
      case 'context':
        return {
          status: 400,
          message: `The input token count (${requested}) exceeds the maximum number of tokens allowed (${limit}).`,
        };
      case 'status':
        return { status, message: statusText(status) };
    }
  },
  errorBody: ({ status, message, details }) => ({
    error: {
      code: status,
      message,
      status: STATUS_NAMES[status] ?? (status < 500 ? 'INVALID_ARGUMENT' : 'INTERNAL'),
      details,
    },
  }),
};

export const vertex: Provider = {
  ...gemini,
  explain(problem, request) {
    if (problem.kind === 'overload') return { status: 429, message: 'Resource exhausted, please try again later.' };
    if (problem.kind === 'rate_limit')
      return { status: 429, message: 'Too many requests. Exceeded the Provisioned Throughput.' };
    return gemini.explain(problem, request);
  },
};
