// What SQLite and Redis both provide. Values are opaque text here. Times are whole milliseconds since the epoch, and
// leases and lifetimes run on the store's clock. Every method rejects with a `StoreError` alone.

/**
 * The version of all that is stored: the tables, the Redis keys, the keys of stages, and the encoding of values and
 * errors. Raise it for any change that an earlier release would misread, and migrate from every earlier version.
 * test/store/format-1 holds stores that every release must open.
 */
export const FORMAT_VERSION = 1;

export const MAX_LEASE_MS = 86_400_000;

export interface RunKey {
  name: string;
  id: string;
}

/** One attempt's claim to a run. A write is refused once another token has taken the run. */
export interface Hold extends RunKey {
  token: string;
  leaseMs: number;
}

/** `lapsed`: the lease ran out. Should its holder be alive after all, it may carry on until another takes the run. */
export type RunState = 'running' | 'lapsed' | 'failed' | 'parked' | 'done';

export interface RunRecord extends RunKey {
  state: RunState;
  /** Of the latest attempt. */
  token: string;
  attempts: number;
  /** The attempts that failed for a reason that passes, such as a limit. */
  transientFailures: number;
  createdAt: number;
  /** When it became a dead letter. It stays one, through any replay, until it is done. */
  deadAt?: number;
  failedAt?: number;
  retryAt?: number;
  stage?: string;
  error?: string;
}

export interface RunValues {
  input: string;
  result?: string;
  stages: Map<string, string>;
}

/** A run's values are stored side by side: `input`, `result`, and each stage under its key, which begins with `[`. */
export function toRunValues(stored: Iterable<[key: string, value: string]>): RunValues | undefined {
  const stages = new Map(stored);
  const [input, result] = [stages.get('input'), stages.get('result')];
  stages.delete('input');
  stages.delete('result');
  return input === undefined ? undefined : { input, result, stages };
}

export interface FailedAttempt {
  stage?: string;
  error: string;
  retryAt: number;
  transient: boolean;
}

export interface Queues {
  /** The same wherever the store is reached from, and unlike that of any other store. */
  store: string;
  queues: { name: string; depth: number; oldestAt: number }[];
}

export interface Page {
  runs: RunRecord[];
  /** Absent on the last page. */
  next?: string;
}

export const PAGE_SIZE = 500;

/** Every write may be sent again when its answer was lost. Those that give `false` changed nothing. */
export interface RunStore {
  /** Stores and holds a new run. If the id is taken, gives the run that has it, which then bears another token. */
  create(hold: Hold, input: string): Promise<RunRecord>;
  /** Begins another attempt, provided that nobody holds the run and `lastToken` made the latest. */
  claim(hold: Hold, lastToken: string): Promise<RunRecord | undefined>;
  read(key: RunKey): Promise<RunRecord | undefined>;
  values(key: RunKey): Promise<RunValues | undefined>;
  /** Extends the lease, and notes the stage that is starting, if one is. */
  renew(hold: Hold, stage?: string): Promise<boolean>;
  saveStage(hold: Hold, stageKey: string, value: string): Promise<boolean>;
  /** Drops the stages, and keeps the input and result for `keepMs`. */
  finish(hold: Hold, result: string, keepMs: number): Promise<boolean>;
  fail(hold: Hold, attempt: FailedAttempt): Promise<boolean>;
  /** These two act on a dead letter that nobody holds and whose latest attempt is `lastToken`. */
  park(key: RunKey, lastToken: string): Promise<boolean>;
  drop(key: RunKey, lastToken: string): Promise<boolean>;
  /** The dead letters of one name, oldest first. */
  list(name: string, cursor?: string): Promise<Page>;
  /** `background`: the process need not wait for the answer. */
  queues(background?: boolean): Promise<Queues>;
}

/** A cache entry's place in the order of writing: its time in microseconds, raised where needed to be unique. */
export type Sequence = number;

export interface CacheEntry {
  key: string;
  value: string;
  embedding?: string;
}

export interface CacheBounds {
  keepMs: number;
  maxEntries: number;
  maxBytes: number;
}

export interface StoredEmbedding {
  key: string;
  sequence: Sequence;
  embedding: string;
}

export interface CacheStore {
  get(name: string, key: string): Promise<{ value: string; ageMs: number } | undefined>;
  /** Then drops the oldest entries of that name until it is within its bounds. */
  put(name: string, entry: CacheEntry, bounds: CacheBounds): Promise<void>;
  /** A page of the entries written after `after`, oldest first. The embedding of an entry with none is empty. */
  embeddings(name: string, after: Sequence): Promise<StoredEmbedding[]>;
}

export interface Store {
  runs: RunStore;
  cache: CacheStore;
  close(): void;
}
