import type { CallEvent, Output, Place, Priority, ScopeKind, WatchEvent } from './events.js';

export interface ScopeOptions {
  /** The place of this scope's calls in the line for quota, under protection. Inherited by the scopes within. */
  priority?: Priority;
  /** For a pipeline: the time without progress that makes it stuck. */
  stuckMs?: number;
}

/** Looks on while a function runs, to learn whether its result rests on a call that went wrong. It has no span. */
export interface Probe {
  run<T>(work: () => T): T;
  /** Ends the probe. Gives the calls that failed, were cut or came back empty, and were not made up for. */
  close(): CallEvent[];
  /** After `close`: those calls have been dealt with, so no scope above is blamed for them. */
  forgive(): void;
}

/** One request that no hook can see. It draws on the pool of the watched requests to that model, if there are any. */
export interface BudgetRequest {
  model: string;
  /** As in the `limits` setting. */
  provider?: string;
  region?: string;
  inputTokens?: number;
  outputTokens?: number;
  priority?: Priority;
  maxWaitMs?: number;
  signal?: AbortSignal;
}

export interface BudgetLease {
  readonly waitedMs: number;
  /** Ends the request, with what it really used. `retryAfterMs` says that it was rate-limited, and pauses the pool. */
  release(used?: { inputTokens?: number; outputTokens?: number; retryAfterMs?: number }): void;
}

/** The one watcher of a thread, shared by every copy of the package that is loaded in it. */
export interface Runtime {
  runScope<T>(kind: ScopeKind, name: string, options: ScopeOptions, work: () => T): T;
  /** Where the running code is. */
  place(): Place;
  probe(): Probe;
  /** The call that an error came from, following `cause`. */
  callBehind(error: unknown): CallEvent | undefined;
  /** Present under protection. Gives no lease where pacing is off. */
  acquire?(request: BudgetRequest): Promise<BudgetLease | undefined>;
  emit(event: WatchEvent): void;
  /** Sets the output of that name, replacing or removing an earlier one. */
  setOutput(name: string, output: Output | undefined): void;
  hasOutput(name: string): boolean;
  flush(): Promise<void>;
  /** Undoes every patch. */
  stop(): void;
}

const RUNTIME = Symbol.for('ratewatch.runtime');
const holder = globalThis as { [RUNTIME]?: Runtime };

/** Absent unless one of the entry points has started watching. */
export function activeRuntime(): Runtime | undefined {
  return holder[RUNTIME];
}

export function setActiveRuntime(runtime: Runtime | undefined): void {
  Object.defineProperty(holder, RUNTIME, { value: runtime, configurable: true });
}
