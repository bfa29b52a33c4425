import { countsRequests } from './limiter.js';
import type { LimitRule, Reply } from './options.js';
import type { LimitName, Problem, Provider, ProviderError, SimulatedRequest } from './types.js';

const DEFAULT_WAIT_MS = 50;
const LIMIT_OF = {
  requests: 'rpm',
  tokens: 'tpm',
  input_tokens: 'itpm',
  output_tokens: 'otpm',
  concurrency: 'concurrency',
  daily: 'tpd',
  daily_requests: 'rpd',
} as const;

function kindOf({
  rateLimit,
  quota,
  overload,
  tooLarge,
  status,
  in200,
}: Reply): [Problem['kind'], LimitName] | undefined {
  if (rateLimit) return ['rate_limit', LIMIT_OF[rateLimit]];
  if (quota) return quota === 'spend' ? ['spend', 'tpd'] : ['daily', LIMIT_OF[quota]];
  if (tooLarge) return tooLarge === 'limit' ? ['over_limit', 'tpm'] : ['context', 'contextTokens'];
  if (overload) return ['overload', 'rpm'];
  return status || in200 ? ['status', 'rpm'] : undefined;
}

/** The failure that a reply asks for. Its figures are the rule's, or else roomy ones, since clients learn from them. */
export function scriptedProblem(reply: Reply, request: SimulatedRequest, rule: LimitRule): Problem | undefined {
  const found = kindOf(reply);
  if (!found) return undefined;
  const [kind, name] = found;
  const limit = rule[name] ?? (countsRequests(name) ? 10_000 : 2_000_000);
  const size = countsRequests(name) ? 1 : request.inputTokens;
  const tooLarge = kind === 'over_limit' || kind === 'context';
  const usualWaitMs = kind === 'daily' ? 3_600_000 : kind === 'rate_limit' ? DEFAULT_WAIT_MS : undefined;
  return {
    kind,
    name,
    limit,
    used: tooLarge ? 0 : limit,
    requested: tooLarge ? limit + size : size,
    waitMs: reply.retryAfterMs === null ? undefined : (reply.retryAfterMs ?? usualWaitMs),
    status: reply.status ?? 500,
  };
}

function credentialOf({ headers }: SimulatedRequest): string {
  return String(headers.authorization ?? headers['x-api-key'] ?? headers['api-key'] ?? headers['x-goog-api-key'] ?? '');
}

/**
 * A problem in the provider's words. Providers round `retry-after` up to a second, which would undo a wait that was
 * scripted or compressed, so those keep their fraction.
 */
export function explain(
  problem: Problem,
  provider: Provider,
  request: SimulatedRequest,
  reply: Reply,
  compressed: boolean,
): ProviderError {
  const error = provider.explain(problem, request);
  const headers = { ...error.headers };
  const hintsInBody = request.provider === 'gemini' && problem.kind !== 'overload' && problem.kind !== 'status';
  const hinted = 'retry-after' in headers || (typeof reply.retryAfterMs === 'number' && !hintsInBody);
  if (hinted && problem.waitMs !== undefined && (compressed || !request.limited)) {
    headers['retry-after'] = String(problem.waitMs / 1000);
  }
  const echo = reply.echo
    ? ` Credential: ${credentialOf(request)}. Path: ${request.path}. Prompt: ${request.prompt}`
    : '';
  return { ...error, headers, message: (reply.message ?? error.message) + echo };
}
