// The lines of the log. This is a stored format, described in docs/log.md, and so is kept apart from the events, which
// may change freely. Fields and types may be added; to remove one or change its meaning, raise the version.
import type { Charge, EstimatedUsage, LimitReading, Usage } from '../../events/events.js';
import type { Failure, Outcome, Severity } from '../../events/outcomes.js';

export const LOG_VERSION = 1;

/** Set by `ratewatch run` for its command: the start of every writer's id. */
export const RUN_VARIABLE = 'RATEWATCH_RUN';

export interface Envelope {
  ratewatch: number;
  /** One process. Every id on the line is unique only within it. */
  writer: string;
  seq: number;
}

export interface Where {
  run?: number;
  scope?: number;
  pipeline?: string;
  agent?: string;
  step?: string;
}

export interface AttemptRecord extends Where {
  type: 'attempt';
  at: number;
  ms: number;
  call: number;
  number: number;
  /** The time from its call's start to its own, where there was any. */
  delayMs?: number;
  pool: string;
  provider: string;
  model: string;
  status?: number;
  outcome: Outcome;
  failure?: Failure;
  usage?: Usage;
  estimated?: EstimatedUsage;
  charge: Charge;
  limits?: Omit<LimitReading, 'resetMs'>[];
  concurrencyLimit?: number;
}

export interface CallRecord extends Where {
  type: 'call';
  at: number;
  ms: number;
  call: number;
  pool: string;
  outcome: Outcome;
  failure?: Failure;
  attempts: number;
  /** The attempts that met a limit or overload. */
  limited?: number;
  retryMs?: number;
  hiddenRetries?: true;
}

interface ScopeFields {
  at: number;
  run?: number;
  scope: number;
  parent?: number;
  kind: string;
  name: string;
}

export interface ScopeStartRecord extends ScopeFields {
  type: 'scope_start';
}

export interface ScopeEndRecord extends ScopeFields {
  type: 'scope_end';
  ms: number;
  result: string;
}

export interface AnomalyRecord extends Where {
  type: 'anomaly';
  at: number;
  kind: string;
  severity: Severity;
  call?: number;
  pool?: string;
  cause?: Failure;
  message: string;
}

export interface ProtectionRecord extends Where {
  type: 'protection';
  at: number;
  action: string;
  call?: number;
  pool: string;
  waitedMs?: number;
  priority?: string;
  shadow?: true;
}

export interface FallbackRecord extends Where {
  type: 'fallback';
  at: number;
  call?: number;
  from: string;
  to: string;
  reason: string;
  shadow?: true;
}

export interface CacheRecord extends Where {
  type: 'cache';
  at: number;
  name: string;
  result: string;
}

export interface OpenCalls {
  pool: string;
  model: string;
  agent?: string;
  count: number;
}

/** The only trace of a call that hangs until its process is killed. It holds until that thread's next one. */
export interface OpenCallsRecord {
  type: 'open_calls';
  at: number;
  thread: number;
  calls: OpenCalls[];
}

export interface DroppedRecord {
  type: 'dropped';
  at: number;
  what: string;
  count: number;
}

export type LogRecord =
  | AttemptRecord
  | CallRecord
  | ScopeStartRecord
  | ScopeEndRecord
  | AnomalyRecord
  | ProtectionRecord
  | FallbackRecord
  | CacheRecord
  | OpenCallsRecord
  | DroppedRecord;

export type LogLine = Envelope & LogRecord;
