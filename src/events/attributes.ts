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
} as const;
