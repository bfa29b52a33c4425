/** The attribute names on spans and metrics. They are public: dashboards rest on them. */
export const ATTRIBUTES = {
  pipeline: 'ratewatch.pipeline.name',
  agent: 'gen_ai.agent.name',
  step: 'ratewatch.step.name',
  pool: 'ratewatch.pool',
  provider: 'gen_ai.provider.name',
  model: 'gen_ai.request.model',
  callOutcome: 'ratewatch.call.outcome',
  attemptOutcome: 'ratewatch.attempt.outcome',
  scopeResult: 'ratewatch.scope.result',
  tokenType: 'gen_ai.token.type',
  /** `reported` or `estimated`. */
  tokenSource: 'ratewatch.token.source',
  /** `cache_read`, `cache_write` or `reasoning`. */
  tokenPart: 'ratewatch.token.part',
  limitKind: 'ratewatch.limit.kind',
  /** `minute`, `day` or `month`. A limit for a window under a day is scaled to a minute. */
  limitWindow: 'ratewatch.limit.window',
  anomalyKind: 'ratewatch.anomaly.kind',
  anomalySeverity: 'ratewatch.anomaly.severity',
  protectionAction: 'ratewatch.protection.action',
  /** `enforce` or `shadow`. */
  protectionMode: 'ratewatch.protection.mode',
  priority: 'ratewatch.priority',
  fallbackFrom: 'ratewatch.fallback.from',
  fallbackTo: 'ratewatch.fallback.to',
  cacheName: 'ratewatch.cache.name',
  cacheResult: 'ratewatch.cache.result',
  store: 'ratewatch.store',
  dropped: 'ratewatch.dropped.kind',
  operation: 'gen_ai.operation.name',
  responseModel: 'gen_ai.response.model',
  host: 'server.address',
  port: 'server.port',
  errorType: 'error.type',
} as const;

/** The attribute names that only spans and their events carry. */
export const SPAN_ATTRIBUTES = {
  workflow: 'gen_ai.workflow.name',
  maxTokens: 'gen_ai.request.max_tokens',
  stream: 'gen_ai.request.stream',
  responseId: 'gen_ai.response.id',
  finishReasons: 'gen_ai.response.finish_reasons',
  firstChunk: 'gen_ai.response.time_to_first_chunk',
  inputTokens: 'gen_ai.usage.input_tokens',
  outputTokens: 'gen_ai.usage.output_tokens',
  cacheReadTokens: 'gen_ai.usage.cache_read.input_tokens',
  cacheWriteTokens: 'gen_ai.usage.cache_write.input_tokens',
  /** The same count under the name that the last release of the conventions gave it, which backends still read. */
  cacheCreationTokens: 'gen_ai.usage.cache_creation.input_tokens',
  reasoningTokens: 'gen_ai.usage.reasoning.output_tokens',
  estimatedInputTokens: 'ratewatch.usage.estimated_input_tokens',
  estimatedOutputTokens: 'ratewatch.usage.estimated_output_tokens',
  attempts: 'ratewatch.call.attempts',
  retryTime: 'ratewatch.call.retry_time',
  inferred: 'ratewatch.call.inferred',
  attemptNumber: 'ratewatch.attempt.number',
  method: 'http.request.method',
  resendCount: 'http.request.resend_count',
  status: 'http.response.status_code',
  errorCode: 'ratewatch.error.code',
  limitHit: 'ratewatch.error.limit',
  retryAfter: 'ratewatch.retry_after',
  anomalyMessage: 'ratewatch.anomaly.message',
  anomalyCause: 'ratewatch.anomaly.cause',
  waited: 'ratewatch.protection.waited',
  fallbackReason: 'ratewatch.fallback.reason',
} as const;

/** The stand-in for a label's value once a metric has as many label sets as it may. */
export const OTHER = '_other';
