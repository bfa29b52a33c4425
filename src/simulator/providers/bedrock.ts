import { countsRequests } from '../limiter.js';
import type { Problem, Provider } from '../types.js';
import { statusText } from './common.js';

/** Stands for the model's own maximum, which is reserved when a request sets no output limit. */
const MODEL_MAX_TOKENS = 4096;
/** How many tokens of quota an output token of Claude 4 and later costs. */
const CLAUDE_BURNDOWN = 5;
const EXCEPTIONS: Record<number, string> = {
  401: 'UnrecognizedClientException',
  403: 'AccessDeniedException',
  404: 'ResourceNotFoundException',
  408: 'ModelTimeoutException',
  424: 'ModelErrorException',
  429: 'ThrottlingException',
  503: 'ServiceUnavailableException',
};

function describe({ kind, name, status }: Problem): [status: number, message: string, type?: string] {
  const unit = countsRequests(name) ? 'requests' : 'tokens';
  switch (kind) {
    case 'rate_limit':
    case 'over_limit':
      if (name === 'concurrency') return [503, 'Too many connections, please wait before trying again.'];
      return [429, `Too many ${unit}, please wait before trying again.`];
    case 'daily':
      return [429, `Too many ${unit} per day, please wait before trying again.`];
    case 'spend':
      return [400, 'The request exceeds the service quota for your account.', 'ServiceQuotaExceededException'];
    case 'overload':
      return [503, 'Bedrock is unable to process your request.'];
    case 'context':
      return [400, 'Input is too long for requested model.'];
    case 'status':
      return [status, statusText(status)];
  }
}

export const bedrock: Provider = {
  refill: 'continuous',
  reserve: ({ inputTokens, maxTokens = MODEL_MAX_TOKENS }) => inputTokens + maxTokens,
  settle: ({ model }, { input, cacheRead, output }) =>
    input - cacheRead + output * (/claude-[a-z]+-\d/.test(model) ? CLAUDE_BURNDOWN : 1),
  headers: (_readings, { id }) => ({ 'x-amzn-requestid': `sim-${id}` }),
  explain(problem) {
    const [status, message, named] = describe(problem);
    const type = named ?? EXCEPTIONS[status] ?? (status < 500 ? 'ValidationException' : 'InternalServerException');
    return { status, message, type, headers: { 'x-amzn-errortype': type } };
  },
  errorBody: ({ message }) => ({ message }),
};
