// Every field is copied by name, so that nothing added to an event reaches the log unless it is added here too.
import type { AttemptEvent, CallEvent, CallInfo, Place, ScopeInfo, WatchEvent } from '../../events/events.js';
import type { Failure } from '../../events/outcomes.js';
import type { AttemptRecord, CallRecord, LogRecord, Where } from './records.js';

const { round } = Math;

/** Before any wait for budget, so that a log made under protection still shows the demand. */
function beganAt({ askedAt, startedAt }: CallInfo): number {
  return round(askedAt ?? startedAt);
}

function where({ runId, scopeId, pipeline, agent, step }: Place): Where {
  return { run: runId, scope: scopeId, pipeline, agent, step };
}

function failureOf(failure: Failure | undefined): Failure | undefined {
  if (!failure) return undefined;
  const { limit, code, status, retryAfterMs, inBody } = failure;
  return { class: failure.class, limit, code, status, retryAfterMs, inBody };
}

function scopeFields({ startedAt, place, id, parentId, kind, name }: ScopeInfo) {
  return { at: round(startedAt), run: place.runId, scope: id, parent: parentId, kind, name };
}

function attemptRecord(event: AttemptEvent): AttemptRecord {
  const { call } = event;
  const at = round(event.startedAt);
  return {
    type: 'attempt',
    at,
    ms: round(event.endedAt) - at,
    call: call.id,
    number: event.number,
    delayMs: at - beganAt(call) || undefined,
    pool: event.pool,
    provider: call.provider,
    model: event.model ?? call.model,
    status: event.status,
    outcome: event.outcome,
    failure: failureOf(event.failure),
    usage: event.usage,
    estimated: event.estimated,
    charge: event.charge,
    limits: event.limits?.map(({ kind, windowMs, limit, remaining, configured }) => {
      return { kind, windowMs, limit, remaining, configured };
    }),
    concurrencyLimit: event.concurrencyLimit,
    ...where(call.place),
  };
}

function callRecord(event: CallEvent): CallRecord {
  const at = beganAt(event.call);
  return {
    type: 'call',
    at,
    ms: round(event.endedAt) - at,
    call: event.call.id,
    pool: event.pool,
    outcome: event.outcome,
    failure: failureOf(event.failure),
    attempts: event.attempts,
    limited: event.limited?.count,
    retryMs: event.attempts > 1 ? round(event.retryMs ?? 0) : undefined,
    hiddenRetries: event.hiddenRetries,
    ...where(event.call.place),
  };
}

/** The record for an event, or nothing for one that is of no use after the fact. */
export function toRecord(event: WatchEvent): LogRecord | undefined {
  switch (event.type) {
    case 'attempt':
      return attemptRecord(event);
    case 'call':
      return callRecord(event);
    case 'scope_start':
      return { type: event.type, ...scopeFields(event.scope) };
    case 'scope_end': {
      const ms = round(event.endedAt) - round(event.scope.startedAt);
      return { type: event.type, ...scopeFields(event.scope), ms, result: event.result };
    }
    case 'anomaly': {
      const { type, at, kind, severity, call, pool, message, place } = event;
      const cause = failureOf(event.cause);
      return { type, at: round(at), kind, severity, call: call?.id, pool, cause, message, ...where(place) };
    }
    case 'protection': {
      const { type, at, action, callId, pool, priority, shadow, place } = event;
      const waitedMs = round(event.waitedMs ?? 0) || undefined;
      if (action === 'admitted' && !waitedMs) return undefined;
      return { type, at: round(at), action, call: callId, pool, waitedMs, priority, shadow, ...where(place) };
    }
    case 'fallback': {
      const { type, at, callId, from, to, reason, shadow, place } = event;
      return { type, at: round(at), call: callId, from, to, reason, shadow, ...where(place) };
    }
    case 'cache':
      return { type: event.type, at: round(event.at), name: event.name, result: event.result, ...where(event.place) };
    case 'status': {
      const calls = event.calls.map(({ pool, model, agent, count }) => ({ pool, model, agent, count }));
      return { type: 'open_calls', at: round(event.at), thread: event.threadId, calls };
    }
    case 'dropped':
      return { type: event.type, at: round(event.at), what: event.what, count: event.count };
    default:
      return undefined;
  }
}
