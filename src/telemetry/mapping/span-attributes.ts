// Attributes are set one by one: the SDK copies those given at a span's start three times over.
import { SpanStatusCode, type Attributes, type AttributeValue } from '@opentelemetry/api';
import { ATTRIBUTES as NAMES, SPAN_ATTRIBUTES as SPAN } from '../../events/attributes.js';
import type {
  AnomalyEvent,
  AttemptEvent,
  CallEvent,
  CallInfo,
  FallbackEvent,
  LimitReading,
  Place,
  ProtectionEvent,
  ScopeEndEvent,
  ScopeInfo,
} from '../../events/events.js';
import { LIMIT_KINDS, type Failure, type LimitKind } from '../../events/outcomes.js';
import { errorTypeOf } from './error-type.js';
import type { WritableSpan as Span } from './span-source.js';

const SCOPE_OPERATIONS = { pipeline: 'invoke_workflow', agent: 'invoke_agent', step: 'step' } as const;
const LIMIT_NAMES = Object.fromEntries(
  LIMIT_KINDS.map((kind) => [
    kind,
    { limit: `ratewatch.limit.${kind}.limit`, remaining: `ratewatch.limit.${kind}.remaining` },
  ]),
) as Record<LimitKind, { limit: string; remaining: string }>;

function set(span: Span, name: string, value: AttributeValue | undefined): void {
  if (value !== undefined) span.setAttribute(name, value);
}

const seconds = (ms: number | undefined) => (ms === undefined ? undefined : ms / 1000);

function setError(span: Span, type: string | undefined): void {
  if (type !== undefined) span.setAttribute(NAMES.errorType, type).setStatus({ code: SpanStatusCode.ERROR });
}

function setFailure(span: Span, failure: Failure | undefined): void {
  if (!failure) return;
  set(span, SPAN.errorCode, failure.code);
  set(span, SPAN.limitHit, failure.limit);
  set(span, SPAN.retryAfter, seconds(failure.retryAfterMs));
}

export function setPlace(span: Span, place: Place): void {
  set(span, NAMES.pipeline, place.pipeline);
  set(span, NAMES.agent, place.agent);
  set(span, NAMES.step, place.step);
}

export function scopeSpanName({ kind, name }: ScopeInfo): string {
  return `${SCOPE_OPERATIONS[kind]} ${name}`;
}

export function scopeStartAttributes({ kind, name }: ScopeInfo): Attributes | undefined {
  if (kind === 'step') return undefined;
  return { [NAMES.operation]: SCOPE_OPERATIONS[kind], [kind === 'agent' ? NAMES.agent : SPAN.workflow]: name };
}

export function setScopeEnd(span: Span, { result, errorType }: ScopeEndEvent): void {
  set(span, NAMES.scopeResult, result);
  if (result === 'error') setError(span, errorType ?? '_OTHER');
}

export const setScopeInterrupted = (span: Span) => span.setAttribute(NAMES.scopeResult, 'interrupted');
export const setCallInterrupted = (span: Span) => span.setAttribute(NAMES.callOutcome, 'interrupted');

/** What the conventions ask for at the start, for samplers. */
export function callStartAttributes(call: CallInfo): Attributes {
  // V8 builds a literal with computed keys by a slow path.
  const attributes: Attributes = {};
  attributes[NAMES.operation] = call.operation;
  attributes[NAMES.provider] = call.provider;
  attributes[NAMES.model] = call.model;
  attributes[NAMES.host] = call.host;
  attributes[NAMES.port] = call.port;
  return attributes;
}

export function setCallEnd(span: Span, event: CallEvent): void {
  const { call, usage, estimated } = event;
  if (call.stream) set(span, SPAN.stream, true);
  set(span, SPAN.maxTokens, call.maxTokens);
  set(span, NAMES.pool, event.pool);
  set(span, NAMES.callOutcome, event.outcome);
  set(span, SPAN.attempts, event.attempts);
  set(span, SPAN.retryTime, seconds(event.retryMs));
  set(span, SPAN.inferred, event.inferred);
  set(span, SPAN.responseId, event.responseId);
  set(span, NAMES.responseModel, event.responseModel);
  set(span, SPAN.finishReasons, event.finishReasons ?? (event.outcome === 'truncated' ? ['error'] : undefined));
  set(span, SPAN.firstChunk, seconds(event.firstChunkMs));
  set(span, SPAN.inputTokens, usage?.input);
  set(span, SPAN.outputTokens, usage?.output);
  set(span, SPAN.cacheReadTokens, usage?.cacheRead);
  set(span, SPAN.cacheWriteTokens, usage?.cacheWrite);
  set(span, SPAN.cacheCreationTokens, usage?.cacheWrite);
  set(span, SPAN.reasoningTokens, usage?.reasoning);
  set(span, SPAN.estimatedInputTokens, estimated?.input);
  set(span, SPAN.estimatedOutputTokens, estimated?.output);
  setFailure(span, event.failure);
  setError(span, errorTypeOf(event.outcome));
}

/** A kind has one pair of attributes, so where it has several windows they show the shortest. */
function setLimits(span: Span, limits: LimitReading[]): void {
  for (const reading of limits) {
    if (limits.some(({ kind, windowMs }) => kind === reading.kind && windowMs < reading.windowMs)) continue;
    const names = LIMIT_NAMES[reading.kind];
    set(span, names.limit, reading.limit);
    set(span, names.remaining, reading.remaining);
  }
}

export function setAttempt(span: Span, event: AttemptEvent): void {
  set(span, SPAN.method, 'POST');
  set(span, NAMES.host, event.call.host);
  set(span, NAMES.port, event.call.port);
  set(span, SPAN.status, event.status);
  set(span, SPAN.attemptNumber, event.number);
  if (event.number > 1) set(span, SPAN.resendCount, event.number - 1);
  set(span, NAMES.model, event.model);
  set(span, NAMES.pool, event.pool);
  set(span, NAMES.attemptOutcome, event.outcome);
  if (event.limits) setLimits(span, event.limits);
  setFailure(span, event.failure);
  setError(span, errorTypeOf(event.outcome));
}

export function anomalyStartAttributes({ kind, severity }: AnomalyEvent): Attributes {
  return { [NAMES.anomalyKind]: kind, [NAMES.anomalySeverity]: severity };
}

export function setAnomaly(span: Span, event: AnomalyEvent): void {
  set(span, SPAN.anomalyMessage, event.message);
  set(span, NAMES.pool, event.pool);
  set(span, NAMES.provider, event.call?.provider);
  set(span, NAMES.model, event.call?.model);
  set(span, SPAN.anomalyCause, event.cause?.class);
  set(span, SPAN.status, event.cause?.status);
  setFailure(span, event.cause);
  if (event.severity === 'error') setError(span, event.kind);
}

export const modeOf = (event: ProtectionEvent | FallbackEvent) => (event.shadow ? 'shadow' : 'enforce');

export function addProtectionEvent(span: Span, event: ProtectionEvent | FallbackEvent): void {
  const details =
    event.type === 'fallback'
      ? { [NAMES.fallbackFrom]: event.from, [NAMES.fallbackTo]: event.to, [SPAN.fallbackReason]: event.reason }
      : {
          [NAMES.protectionAction]: event.action,
          [NAMES.pool]: event.pool,
          ...(event.priority && { [NAMES.priority]: event.priority }),
          ...(event.waitedMs !== undefined && { [SPAN.waited]: seconds(event.waitedMs) }),
        };
  span.addEvent(`ratewatch.${event.type}`, { ...details, [NAMES.protectionMode]: modeOf(event) }, event.at);
}
