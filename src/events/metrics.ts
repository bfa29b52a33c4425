import type { ATTRIBUTES } from './attributes.js';

export interface MetricDefinition {
  name: string;
  type: 'counter' | 'gauge' | 'histogram';
  unit: string;
  description: string;
  labels: readonly (keyof typeof ATTRIBUTES)[];
}

const POOL = ['pool', 'provider', 'model'] as const;
const POOL_AND_AGENT = [...POOL, 'agent'] as const;

function metric<Type extends MetricDefinition['type'], const Labels extends MetricDefinition['labels']>(
  type: Type,
  name: string,
  unit: string,
  labels: Labels,
  description: string,
) {
  return { type, name: `ratewatch.${name}`, unit, labels, description };
}

/** Our own metrics. The names are public: dashboards and alerts rest on these alone. */
export const METRICS = {
  attempts: metric('counter', 'attempts', '{attempt}', [...POOL_AND_AGENT, 'attemptOutcome'], 'HTTP requests made'),
  retries: metric('counter', 'retries', '{attempt}', POOL_AND_AGENT, 'Attempts after the first of a call'),
  retryTime: metric('counter', 'retry.time', 's', POOL_AND_AGENT, 'Time that calls lost to retries'),
  calls: metric('counter', 'calls', '{call}', [...POOL_AND_AGENT, 'callOutcome'], 'Calls ended'),
  callsActive: metric('gauge', 'calls.active', '{call}', POOL_AND_AGENT, 'Calls in flight'),
  callDuration: metric('histogram', 'call.duration', 's', POOL, 'Latency of a call, with its retries and body'),
  tokens: metric('counter', 'tokens', '{token}', [...POOL_AND_AGENT, 'tokenType', 'tokenSource'], 'Tokens used'),
  tokenParts: metric(
    'counter',
    'token.parts',
    '{token}',
    [...POOL_AND_AGENT, 'tokenPart'],
    'Cached and reasoning tokens, which are part of ratewatch.tokens',
  ),
  limitCharged: metric(
    'counter',
    'limit.charged',
    '{unit}',
    [...POOL_AND_AGENT, 'limitKind'],
    'Use of each limit, counted as the provider counts it',
  ),
  limitSize: metric(
    'gauge',
    'limit.size',
    '{unit}',
    [...POOL, 'limitKind', 'limitWindow'],
    'A limit, from headers, errors or the settings',
  ),
  limitRemaining: metric(
    'gauge',
    'limit.remaining',
    '{unit}',
    [...POOL, 'limitKind', 'limitWindow'],
    'What the provider says is left of a limit; it returns to the limit as the reading ages',
  ),
  agentRuns: metric('counter', 'agent.runs', '{run}', ['agent', 'scopeResult'], 'Agent runs ended'),
  pipelineDuration: metric('histogram', 'pipeline.duration', 's', ['pipeline'], 'Duration of a pipeline run'),
  pipelinesOpen: metric('gauge', 'pipelines.open', '{run}', ['pipeline'], 'Pipeline runs under way'),
  pipelineOldest: metric('gauge', 'pipelines.oldest_age', 's', ['pipeline'], 'Age of the oldest open pipeline run'),
  anomalies: metric(
    'counter',
    'anomalies',
    '{anomaly}',
    [...POOL_AND_AGENT, 'anomalyKind', 'anomalySeverity'],
    'Silent failures found',
  ),
  protectionActions: metric(
    'counter',
    'protection.actions',
    '{action}',
    [...POOL_AND_AGENT, 'protectionAction', 'protectionMode'],
    'What protection did, or in shadow mode would have done',
  ),
  queueWait: metric(
    'histogram',
    'queue.wait',
    's',
    [...POOL, 'priority', 'protectionMode'],
    'Time that an attempt waited for budget',
  ),
  fallbacks: metric(
    'counter',
    'fallbacks',
    '{fallback}',
    ['agent', 'fallbackFrom', 'fallbackTo', 'protectionMode'],
    'Moves to a fallback model or function',
  ),
  cacheLookups: metric(
    'counter',
    'cache.lookups',
    '{lookup}',
    ['cacheName', 'cacheResult'],
    'Calls of a cached function',
  ),
  deadLetters: metric(
    'gauge',
    'dead_letters',
    '{run}',
    ['store', 'pipeline'],
    'Dead letters waiting; take the maximum over processes',
  ),
  deadLetterOldest: metric(
    'gauge',
    'dead_letters.oldest_age',
    's',
    ['store', 'pipeline'],
    'Age of the oldest dead letter',
  ),
  dropped: metric('counter', 'dropped', '{item}', ['dropped'], 'What ratewatch let go to stay within its bounds'),
} satisfies Record<string, MetricDefinition>;

const CLIENT = ['operation', 'provider', 'model', 'responseModel', 'host', 'port'] as const;

/** The client metrics of the GenAI conventions, as of their last release (1.41). */
export const CONVENTION_METRICS = {
  operationDuration: {
    type: 'histogram',
    name: 'gen_ai.client.operation.duration',
    unit: 's',
    labels: [...CLIENT, 'errorType'],
    description: 'GenAI operation duration',
  },
  firstChunk: {
    type: 'histogram',
    name: 'gen_ai.client.operation.time_to_first_chunk',
    unit: 's',
    labels: CLIENT,
    description: 'Time from the start of a streamed call to its first chunk',
  },
  tokenUsage: {
    type: 'histogram',
    name: 'gen_ai.client.token.usage',
    unit: '{token}',
    labels: [...CLIENT, 'tokenType'],
    description: 'Input and output tokens of a call, as reported',
  },
} satisfies Record<string, MetricDefinition>;

const growing = (first: number, factor: number, length: number) =>
  Array.from({ length }, (_, index) => first * factor ** index);

/** The bounds of each histogram's buckets. Ours run on past the conventions' 82 s, which reasoning models outlast. */
export const BUCKETS = {
  callDuration: growing(0.01, 2, 17),
  queueWait: growing(0.01, 2, 17),
  pipelineDuration: growing(0.1, 2, 18),
  operationDuration: growing(0.01, 2, 14),
  firstChunk: growing(0.01, 2, 14),
  tokenUsage: growing(1, 4, 14),
};
