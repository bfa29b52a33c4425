import type {
  AnomalyEvent,
  AttemptEvent,
  CallEvent,
  FallbackEvent,
  ProtectionEvent,
  ScopeEndEvent,
  WatchEvent,
} from '../../events/events.js';
import { BUCKETS, CONVENTION_METRICS, METRICS } from '../../events/metrics.js';
import { LIMIT_KINDS } from '../../events/outcomes.js';
import { errorTypeOf } from './error-type.js';
import { Instruments, type InstrumentMaker } from './instruments.js';
import { LimitGauges } from './limit-gauges.js';
import type { Labels, SeriesTable } from './series.js';
import { modeOf } from './span-attributes.js';
import { StateGauges } from './state-gauges.js';

const INPUT = { tokenType: 'input', tokenSource: 'reported' };
const OUTPUT = { tokenType: 'output', tokenSource: 'reported' };
const ESTIMATED_INPUT = { tokenType: 'input', tokenSource: 'estimated' };
const ESTIMATED_OUTPUT = { tokenType: 'output', tokenSource: 'estimated' };

function createInstruments(instruments: Instruments) {
  return {
    attempts: instruments.counter(METRICS.attempts),
    retries: instruments.counter(METRICS.retries),
    retryTime: instruments.counter(METRICS.retryTime),
    calls: instruments.counter(METRICS.calls),
    tokens: instruments.counter(METRICS.tokens),
    tokenParts: instruments.counter(METRICS.tokenParts),
    limitCharged: instruments.counter(METRICS.limitCharged),
    agentRuns: instruments.counter(METRICS.agentRuns),
    anomalies: instruments.counter(METRICS.anomalies),
    protectionActions: instruments.counter(METRICS.protectionActions),
    fallbacks: instruments.counter(METRICS.fallbacks),
    cacheLookups: instruments.counter(METRICS.cacheLookups),
    dropped: instruments.counter(METRICS.dropped),
    callDuration: instruments.histogram(METRICS.callDuration, BUCKETS.callDuration),
    pipelineDuration: instruments.histogram(METRICS.pipelineDuration, BUCKETS.pipelineDuration),
    queueWait: instruments.histogram(METRICS.queueWait, BUCKETS.queueWait),
    operationDuration: instruments.histogram(CONVENTION_METRICS.operationDuration, BUCKETS.operationDuration),
    firstChunk: instruments.histogram(CONVENTION_METRICS.firstChunk, BUCKETS.firstChunk),
    tokenUsage: instruments.histogram(CONVENTION_METRICS.tokenUsage, BUCKETS.tokenUsage),
    limits: new LimitGauges(instruments),
    states: new StateGauges(instruments),
  };
}

/** An amount of nothing makes no series. */
function add(counter: SeriesTable, amount: number | undefined, shared: Labels, own?: Labels): void {
  if (amount !== undefined && amount > 0) counter.at(shared, own).value += amount;
}

/** Makes a series exist at 0. A backend sees no increase in one whose first sample is already 1. */
function startAtZero(counter: SeriesTable, shared: Labels, own?: Labels): void {
  counter.at(shared, own);
}

/** Turns events into metrics. */
export class MetricWriter {
  readonly #to: ReturnType<typeof createInstruments>;

  constructor(meter: InstrumentMaker) {
    this.#to = createInstruments(new Instruments(meter));
  }

  write(event: WatchEvent): void {
    switch (event.type) {
      case 'attempt':
        return this.#attempt(event);
      case 'call':
        return this.#call(event);
      case 'scope_start':
        if (event.scope.kind !== 'agent') return;
        return startAtZero(this.#to.agentRuns, { agent: event.scope.name, scopeResult: 'null' });
      case 'scope_end':
        return this.#scopeEnd(event);
      case 'anomaly':
        return this.#anomaly(event);
      case 'status':
      case 'dead_letters':
        return this.#to.states.write(event);
      case 'protection':
        return this.#protection(event);
      case 'fallback':
        return this.#fallback(event);
      case 'cache':
        return add(this.#to.cacheLookups, 1, { cacheName: event.name, cacheResult: event.result });
      case 'dropped':
        return add(this.#to.dropped, event.count, { dropped: event.what });
    }
  }

  clearOpen(): void {
    this.#to.states.clearOpen();
  }

  #attempt(event: AttemptEvent): void {
    const { call, pool, usage, estimated, limits, outcome } = event;
    const { provider, place } = call;
    const labels = { pool, provider, model: event.model ?? call.model, agent: place.agent, attemptOutcome: outcome };
    const to = this.#to;
    add(to.attempts, 1, labels);
    if (event.number > 1) add(to.retries, 1, labels);
    else startAtZero(to.retries, labels);
    add(to.tokens, usage?.input, labels, INPUT);
    add(to.tokens, usage?.output, labels, OUTPUT);
    add(to.tokens, estimated?.input, labels, ESTIMATED_INPUT);
    add(to.tokens, estimated?.output, labels, ESTIMATED_OUTPUT);
    add(to.tokenParts, usage?.cacheRead, labels, { tokenPart: 'cache_read' });
    add(to.tokenParts, usage?.cacheWrite, labels, { tokenPart: 'cache_write' });
    add(to.tokenParts, usage?.reasoning, labels, { tokenPart: 'reasoning' });
    for (const limitKind of LIMIT_KINDS) add(to.limitCharged, event.charge[limitKind], labels, { limitKind });
    if (limits) to.limits.write(event, limits, labels);
  }

  #call(event: CallEvent): void {
    const { call, usage, firstChunkMs } = event;
    const labels = {
      pool: event.pool,
      provider: call.provider,
      model: call.model,
      agent: call.place.agent,
      callOutcome: event.outcome,
      operation: call.operation,
      responseModel: event.responseModel,
      host: call.host,
      port: call.port,
      errorType: errorTypeOf(event.outcome),
    };
    const to = this.#to;
    const duration = (event.endedAt - call.startedAt) / 1000;
    if (to.calls.at(labels).value++ === 0) startAtZero(to.calls, labels, { callOutcome: 'empty' });
    add(to.retryTime, (event.retryMs ?? 0) / 1000, labels);
    to.callDuration(duration, labels);
    to.operationDuration(duration, labels);
    if (call.stream && firstChunkMs !== undefined) to.firstChunk(firstChunkMs / 1000, labels);
    if (usage?.input !== undefined) to.tokenUsage(usage.input, labels, INPUT);
    if (usage?.output !== undefined) to.tokenUsage(usage.output, labels, OUTPUT);
  }

  #scopeEnd({ scope, endedAt, result }: ScopeEndEvent): void {
    if (scope.kind === 'agent') add(this.#to.agentRuns, 1, { agent: scope.name, scopeResult: result });
    if (scope.kind === 'pipeline')
      this.#to.pipelineDuration((endedAt - scope.startedAt) / 1000, { pipeline: scope.name });
  }

  #anomaly({ call, pool, place, kind, severity }: AnomalyEvent): void {
    const labels = { pool, provider: call?.provider, model: call?.model, agent: place.agent };
    add(this.#to.anomalies, 1, labels, { anomalyKind: kind, anomalySeverity: severity });
  }

  #protection(event: ProtectionEvent): void {
    const { pool, provider, model, place, action, waitedMs, priority = 'normal' } = event;
    const labels = { pool, provider, model, agent: place.agent, priority, protectionMode: modeOf(event) };
    add(this.#to.protectionActions, 1, labels, { protectionAction: action });
    const queued = action === 'admitted' || action === 'wait_refused';
    if (queued && waitedMs !== undefined) this.#to.queueWait(waitedMs / 1000, labels);
  }

  #fallback(event: FallbackEvent): void {
    const labels = { agent: event.place.agent, fallbackFrom: event.from, fallbackTo: event.to };
    add(this.#to.fallbacks, 1, labels, { protectionMode: modeOf(event) });
  }
}
