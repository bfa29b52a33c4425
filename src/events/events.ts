// Everything between the hooks and the outputs is one of these: plain data, free of prompts, answers and keys.
// Times are milliseconds since the epoch. Ids are unique within a process. A value that is unknown is absent.
import type { AnomalyKind, Failure, LimitKind, Outcome, Severity } from './outcomes.js';

export type ScopeKind = 'pipeline' | 'agent' | 'step';
export const PRIORITIES = ['high', 'normal', 'low'] as const;
export type Priority = (typeof PRIORITIES)[number];
export type Operation = 'chat' | 'text_completion' | 'generate_content' | 'embeddings' | 'rerank';

/** The names that label some work. A scope's place includes the scope itself. */
export interface Place {
  pipeline?: string;
  agent?: string;
  step?: string;
  /** The innermost scope. */
  scopeId?: number;
  /** The outermost scope: one run of a pipeline. */
  runId?: number;
}

/** The span of the app's own OpenTelemetry that was active when some work began. */
export interface OuterSpan {
  traceId: string;
  spanId: string;
  traceFlags: number;
}

/** Token counts as reported. Input includes the cache counts, and output includes reasoning. */
export interface Usage {
  input?: number;
  output?: number;
  cacheRead?: number;
  cacheWrite?: number;
  reasoning?: number;
}

/** Our estimate of the counts that a provider left out. */
export interface EstimatedUsage {
  input?: number;
  output?: number;
}

/** What an attempt took from each of its pool's limits, counted as that provider counts. */
export type Charge = Partial<Record<LimitKind, number>>;

export interface LimitReading {
  kind: LimitKind;
  /** The period that `limit` is for. */
  windowMs: number;
  limit?: number;
  remaining?: number;
  /** Time until the limit is whole again. */
  resetMs?: number;
  /** From the settings, standing in for a header that the provider does not send. */
  configured?: true;
}

/** What is known of a call from its first request. */
export interface CallInfo {
  id: number;
  startedAt: number;
  /** Under protection: when the app made the call, before any wait for budget. */
  askedAt?: number;
  place: Place;
  outer?: OuterSpan;
  operation: Operation;
  provider: string;
  /** The model asked for. */
  model: string;
  host: string;
  port: number;
  stream: boolean;
  maxTokens?: number;
}

/** One HTTP request has ended. Its call's event always comes later. Token metrics are summed from these. */
export interface AttemptEvent {
  type: 'attempt';
  call: CallInfo;
  /** From 1. */
  number: number;
  pool: string;
  /** The model that this request named, where it is not the call's. */
  model?: string;
  startedAt: number;
  endedAt: number;
  status?: number;
  outcome: Outcome;
  failure?: Failure;
  limits?: LimitReading[];
  /** From the settings. */
  concurrencyLimit?: number;
  usage?: Usage;
  estimated?: EstimatedUsage;
  charge: Charge;
}

/** A call has ended. */
export interface CallEvent {
  type: 'call';
  call: CallInfo;
  /** The pool of the last attempt. */
  pool: string;
  endedAt: number;
  outcome: Outcome;
  failure?: Failure;
  /** Of the last attempt. */
  status?: number;
  attempts: number;
  /** Time lost to retries: from the call's start to the start of its last attempt. */
  retryMs?: number;
  /** The attempts that met a limit or overload: how many, and the last of them. */
  limited?: { count: number; last: Failure };
  /** The attempts were joined by their likeness, with no word from the SDK. */
  inferred?: true;
  /** The retries were made by a library, out of the caller's sight. */
  hiddenRetries?: true;
  /** The call ended after the scope that began it. */
  outlived?: true;
  /** From the call's start. */
  firstChunkMs?: number;
  responseId?: string;
  responseModel?: string;
  finishReasons?: string[];
  /** The model reasoned, and gave nothing else. */
  reasoningOnly?: true;
  /** Of the last attempt. */
  usage?: Usage;
  estimated?: EstimatedUsage;
}

export interface ScopeInfo {
  id: number;
  parentId?: number;
  kind: ScopeKind;
  name: string;
  startedAt: number;
  place: Place;
  outer?: OuterSpan;
}

export interface ScopeStartEvent {
  type: 'scope_start';
  scope: ScopeInfo;
}

export type ScopeResult = 'ok' | 'null' | 'error' | 'cancelled' | 'interrupted';

export interface ScopeEndEvent {
  type: 'scope_end';
  scope: ScopeInfo;
  endedAt: number;
  result: ScopeResult;
  /** The class name of what it threw. */
  errorType?: string;
}

export interface AnomalyEvent {
  type: 'anomaly';
  kind: AnomalyKind;
  severity: Severity;
  at: number;
  place: Place;
  /** The call that it is about, open or ended. Without one, it is about the scope `place.scopeId`. */
  call?: CallInfo;
  pool?: string;
  /** The failure behind it. */
  cause?: Failure;
  /** What happened and why, in our own words. */
  message: string;
}

/** What is open in one thread. Sent about once a second while anything is, and once more when nothing is. */
export interface StatusEvent {
  type: 'status';
  at: number;
  threadId: number;
  calls: { pool: string; provider: string; model: string; agent?: string; count: number }[];
  pipelines: { name: string; count: number; oldestMs: number }[];
}

/** Protection acted on a request or, in shadow mode, would have. */
export interface ProtectionEvent {
  type: 'protection';
  /** `admitted` is sent for every attempt that is paced, with its wait, even a wait of 0. */
  action: 'admitted' | 'wait_refused' | 'retry' | 'retry_refused' | 'prompt_refused' | 'trimmed' | 'stream_error';
  at: number;
  place: Place;
  callId?: number;
  pool: string;
  provider: string;
  model: string;
  waitedMs?: number;
  priority?: Priority;
  shadow?: true;
}

export interface FallbackEvent {
  type: 'fallback';
  at: number;
  place: Place;
  callId?: number;
  /** Model names, or positions such as `#1` in the list given to `fallback`. */
  from: string;
  to: string;
  reason: Failure['class'];
  shadow?: true;
}

export interface CacheEvent {
  type: 'cache';
  at: number;
  place: Place;
  name: string;
  result: 'hit' | 'semantic_hit' | 'stale_hit' | 'shared' | 'miss';
}

/** The state of a store's dead letter queue. Every process on that store reports the same figures. */
export interface DeadLettersEvent {
  type: 'dead_letters';
  at: number;
  /** A label for the store, free of credentials. */
  store: string;
  queues: { name: string; depth: number; oldestAt?: number }[];
}

/** We passed one of our own bounds and let something go. */
export interface DroppedEvent {
  type: 'dropped';
  at: number;
  what: 'spans' | 'events' | 'calls' | 'scopes' | 'bodies' | 'log_lines';
  count: number;
}

export type WatchEvent =
  | AttemptEvent
  | CallEvent
  | ScopeStartEvent
  | ScopeEndEvent
  | AnomalyEvent
  | StatusEvent
  | ProtectionEvent
  | FallbackEvent
  | CacheEvent
  | DeadLettersEvent
  | DroppedEvent;

/** Where events go: telemetry, the terminal, the log. */
export interface Output {
  write(event: WatchEvent): void;
  /** The first model request is about to be sent, so events will follow: slow set-up can overlap it. */
  prepare?(): void;
  /** Delivers all that was written so far. Never rejects. */
  flush?(): Promise<void>;
  /** The process is ending, and this is the last call. */
  close?(): void;
  /** Runs a scope's function with the scope's span active, for an output that shares the app's context. */
  activate?<T>(scopeId: number, run: () => T): T;
}
