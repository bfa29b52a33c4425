import { isSpanContextValid, SpanKind, type Attributes, type SpanContext } from '@opentelemetry/api';
import type {
  AnomalyEvent,
  AttemptEvent,
  CallEvent,
  CallInfo,
  FallbackEvent,
  OuterSpan,
  ProtectionEvent,
  ScopeEndEvent,
  ScopeInfo,
  WatchEvent,
} from '../../events/events.js';
import { Recent } from './recent.js';
import * as describe from './span-attributes.js';
import type { SpanSource, WritableSpan } from './span-source.js';

const MAX_OPEN = 100_000;
/** Late anomalies are mostly about what went wrong, so healthy work is forgotten sooner and cannot push that out. */
const REMEMBERED_HEALTHY_CALLS = 1024;
/** More of these: a stream that was handed out of its scope gets its span only when it ends. */
const REMEMBERED_HEALTHY_SCOPES = 16_384;
const REMEMBERED_TROUBLED = 8192;

interface OpenScope<Span> {
  span: Span;
  outerId: string | undefined;
  /** Its span is active in the app's context, so any span that the app has active within descends from it. */
  activated: boolean;
}

/** The contexts of ended spans, for anomalies and children that come later. */
class EndedSpans {
  readonly #healthy: Recent<SpanContext>;
  readonly #troubled = new Recent<SpanContext>(REMEMBERED_TROUBLED);

  constructor(healthyCount: number) {
    this.#healthy = new Recent(healthyCount);
  }

  add(id: number, span: WritableSpan, healthy: boolean): void {
    (healthy ? this.#healthy : this.#troubled).set(id, span.spanContext());
  }

  get(id: number): SpanContext | undefined {
    return this.#healthy.get(id) ?? this.#troubled.get(id);
  }
}

/** Turns events into spans. */
export class SpanWriter<Span extends WritableSpan> {
  readonly #startSpan: SpanSource<Span>;
  readonly #scopes = new Recent<OpenScope<Span>>(MAX_OPEN);
  readonly #calls = new Recent<Span>(MAX_OPEN);
  readonly #endedScopes = new EndedSpans(REMEMBERED_HEALTHY_SCOPES);
  readonly #endedCalls = new EndedSpans(REMEMBERED_HEALTHY_CALLS);
  /** What protection did to calls whose spans are not open yet. */
  readonly #earlyActions = new Recent<(ProtectionEvent | FallbackEvent)[]>(REMEMBERED_TROUBLED);

  constructor(startSpan: SpanSource<Span>) {
    this.#startSpan = startSpan;
  }

  write(event: WatchEvent): void {
    if (event.type === 'attempt') this.#attempt(event);
    else if (event.type === 'call') this.#endCall(event);
    else if (event.type === 'scope_start') this.#openScope(event.scope);
    else if (event.type === 'scope_end') this.#endScope(event);
    else if (event.type === 'anomaly') this.#anomaly(event);
    else if (event.type === 'protection' || event.type === 'fallback') this.#action(event);
  }

  /** The span of a scope that is open. */
  spanOf(scopeId: number): Span | undefined {
    return this.#scopes.get(scopeId)?.span;
  }

  /** The same, for a span that is about to be made active in the app's context. */
  protected markActive(scopeId: number): Span | undefined {
    const scope = this.#scopes.get(scopeId);
    if (scope) scope.activated = true;
    return scope?.span;
  }

  /** Ends the spans whose end will never be reported, as when their thread was terminated. */
  endOpen(at: number): void {
    for (const span of this.#calls.values()) describe.setCallInterrupted(span).end(at);
    for (const { span } of this.#scopes.values()) describe.setScopeInterrupted(span).end(at);
  }

  #scopeContext(id: number | undefined): SpanContext | undefined {
    if (id === undefined) return undefined;
    return this.spanOf(id)?.spanContext() ?? this.#endedScopes.get(id);
  }

  /** Starts a span under its scope, or else under the app's span. An app's span that cannot be the parent is linked. */
  #start(
    name: string,
    kind: SpanKind,
    attributes: Attributes | undefined,
    { startedAt, place, outer: given }: CallInfo | ScopeInfo,
    scopeId: number | undefined,
  ): Span {
    const outer = given && isSpanContextValid(given) ? given : undefined;
    const scope = outer && scopeId !== undefined ? this.#scopes.get(scopeId) : undefined;
    const parent: OuterSpan | undefined = scope?.activated ? outer : (this.#scopeContext(scopeId) ?? outer);
    const aside = outer && outer.spanId !== parent?.spanId && outer.spanId !== scope?.outerId;
    const span = this.#startSpan({ name, kind, at: startedAt, parent, link: aside ? outer : undefined, attributes });
    describe.setPlace(span, place);
    return span;
  }

  #openScope(scope: ScopeInfo): Span {
    const attributes = describe.scopeStartAttributes(scope);
    const span = this.#start(describe.scopeSpanName(scope), SpanKind.INTERNAL, attributes, scope, scope.parentId);
    this.#scopes.set(scope.id, { span, outerId: scope.outer?.spanId, activated: false });
    return span;
  }

  #endScope(event: ScopeEndEvent): void {
    const { scope } = event;
    const span = this.spanOf(scope.id) ?? this.#openScope(scope);
    describe.setScopeEnd(span, event);
    span.end(event.endedAt);
    this.#scopes.delete(scope.id);
    this.#endedScopes.add(scope.id, span, event.result === 'ok');
  }

  #callSpan(call: CallInfo): Span {
    const open = this.#calls.get(call.id);
    if (open) return open;
    const name = `${call.operation} ${call.model}`;
    const span = this.#start(name, SpanKind.CLIENT, describe.callStartAttributes(call), call, call.place.scopeId);
    this.#calls.set(call.id, span);
    const actions = this.#earlyActions.get(call.id);
    if (actions) {
      this.#earlyActions.delete(call.id);
      for (const action of actions) describe.addProtectionEvent(span, action);
    }
    return span;
  }

  #attempt(event: AttemptEvent): void {
    const parent = this.#callSpan(event.call).spanContext();
    const span = this.#startSpan({ name: 'POST', kind: SpanKind.CLIENT, at: event.startedAt, parent });
    describe.setPlace(span, event.call.place);
    describe.setAttempt(span, event);
    span.end(event.endedAt);
  }

  #endCall(event: CallEvent): void {
    const span = this.#callSpan(event.call);
    describe.setCallEnd(span, event);
    span.end(event.endedAt);
    this.#calls.delete(event.call.id);
    this.#endedCalls.add(event.call.id, span, event.outcome === 'ok');
  }

  #anomaly(event: AnomalyEvent): void {
    const { call, place } = event;
    const parent = call
      ? (this.#endedCalls.get(call.id) ?? this.#callSpan(call).spanContext())
      : this.#scopeContext(place.scopeId);
    const span = this.#startSpan({
      name: `anomaly ${event.kind}`,
      kind: SpanKind.INTERNAL,
      at: event.at,
      parent,
      attributes: describe.anomalyStartAttributes(event),
      vital: event.severity === 'error',
    });
    describe.setPlace(span, place);
    describe.setAnomaly(span, event);
    span.end(event.at);
  }

  #action(event: ProtectionEvent | FallbackEvent): void {
    if (event.type === 'protection' && event.action === 'admitted' && !event.waitedMs) return;
    const { callId, place } = event;
    if (callId === undefined || this.#endedCalls.get(callId)) {
      const scope = place.scopeId === undefined ? undefined : this.spanOf(place.scopeId);
      if (scope) describe.addProtectionEvent(scope, event);
      return;
    }
    const span = this.#calls.get(callId);
    if (span) describe.addProtectionEvent(span, event);
    else this.#earlyActions.set(callId, [...(this.#earlyActions.get(callId) ?? []), event]);
  }
}
