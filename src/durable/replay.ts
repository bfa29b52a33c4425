import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { now } from '../platform/clock.js';
import { reportOnce } from '../platform/terminal.js';
import { checkOptions, checkWhole } from '../store/arguments.js';
import { StoreError } from '../store/errors.js';
import { currentStore } from '../store/open.js';
import type { RunRecord } from '../store/store.js';
import { FILTERS, findRuns, toDeadLetter, type DeadLetter, type DeadLetterFilter } from './dead-letters.js';
import { watchQueues } from './queue-metrics.js';
import { keepsFailing, Rests } from './replay-pace.js';
import { Slots } from './slots.js';
import { definitions, type Resume } from './definitions.js';

export interface ReplayOptions extends DeadLetterFilter {
  /** Runs at once. 4 by default. */
  concurrency?: number;
  /** Goes on until `signal` aborts, replaying each entry when it is due and parking those that keep failing. */
  watch?: boolean;
  /** With `watch`: the failures that park an entry, 5 by default. It takes ten times as many if they are transient. */
  maxAttempts?: number;
  /** Starts no more runs. Those under way are seen through. */
  signal?: AbortSignal;
  onProgress?: (progress: ReplayProgress) => void;
}

export interface ReplayProgress {
  /** `skipped`: another worker had it. */
  result: 'completed' | 'failed' | 'parked' | 'skipped';
  /** As the attempt left it, or as it last was if it is gone. */
  entry: DeadLetter;
  /** Of this round. */
  done: number;
  total: number;
}

export interface ReplaySummary extends Record<ReplayProgress['result'], number> {
  /** Names that have matching dead letters, but no `durable` function in this process. */
  undefinedNames: string[];
}

const POLL_MS = 1000;
/** A long queue is read less often, so that reading it takes at most a tenth of the time. */
const POLL_TO_READ_RATIO = 10;

export async function replay(options: ReplayOptions): Promise<ReplaySummary> {
  checkOptions('dlq.replay', options, [...FILTERS, 'concurrency', 'watch', 'maxAttempts', 'signal', 'onProgress']);
  const replayer = new Replayer(options);
  watchQueues();
  try {
    await (options.watch ? replayer.watch() : replayer.round());
  } finally {
    await replayer.slots.emptied();
  }
  replayer.slots.rethrow();
  return replayer.summary;
}

class Replayer {
  readonly summary: ReplaySummary = { completed: 0, failed: 0, parked: 0, skipped: 0, undefinedNames: [] };
  readonly slots: Slots;
  readonly #options: ReplayOptions;
  readonly #maxAttempts: number;
  readonly #rests = new Rests();
  #readMs = 0;

  constructor(options: ReplayOptions) {
    this.#options = options;
    this.slots = new Slots(checkWhole('concurrency', options.concurrency ?? 4, 1, 10_000));
    this.#maxAttempts = checkWhole('maxAttempts', options.maxAttempts ?? 5, 1);
    if (options.watch && options.state === 'parked') throw new TypeError('A watch never replays parked entries.');
  }

  async watch(): Promise<void> {
    const { signal } = this.#options;
    for (let first = true; !signal?.aborted; first = false) {
      try {
        await this.round();
      } catch (error) {
        if (first || !(error instanceof StoreError && error.transient)) throw error;
        reportOnce('replay store', `the replay will go on when the store is back. ${error.message}`);
      }
      await sleep(Math.max(POLL_MS, this.#readMs * POLL_TO_READ_RATIO), undefined, { signal }).catch(() => {});
    }
  }

  /** Starts each entry that matches now, once. It does not wait for the last, since a slow one would hold up a watch. */
  async round(): Promise<void> {
    const { watch, signal, onProgress } = this.#options;
    this.slots.rethrow();
    const startedAt = now();
    const runs = await findRuns({ ...this.#options, ...(watch && { due: true }) }, (run) => this.#wants(run));
    this.#readMs = now() - startedAt;

    let done = 0;
    for (const run of runs) {
      await this.slots.vacancy();
      // Runs that never wait for anything would otherwise keep a signal from being heard.
      await nextTurn();
      this.slots.rethrow();
      if (signal?.aborted) return;
      if (watch && this.#rests.isResting(run.name, now())) continue;
      this.slots.start(async () => {
        const { result, after } = await this.#replayOne(run);
        this.summary[result]++;
        onProgress?.({ result, entry: toDeadLetter(after), done: ++done, total: runs.length });
      });
    }
  }

  #wants({ name, state }: RunRecord): boolean {
    const { watch, ids, state: wantedState } = this.#options;
    if (state === 'parked' && (watch || (!ids && wantedState !== 'parked'))) return false;
    if (definitions.has(name)) return !(watch && state === 'running');
    if (!this.summary.undefinedNames.includes(name)) this.summary.undefinedNames.push(name);
    if (watch) reportOnce(`undefined ${name}`, `${name} has dead letters, but no durable function in this process.`);
    return false;
  }

  async #replayOne(run: RunRecord): Promise<{ result: ReplayProgress['result']; after: RunRecord }> {
    // A run that kills its process never gets as far as being judged afterwards.
    if (run.state === 'lapsed' && (await this.#parkIfHopeless(run))) return parked(run);
    try {
      const completed = await (definitions.get(run.name) as Resume)(run.id, run.token);
      if (completed) this.#rests.succeeded(run.name);
      return { result: completed ? 'completed' : 'skipped', after: run };
    } catch (error) {
      if (error instanceof StoreError && error.transient) throw error;
      const after = await (await currentStore()).runs.read(run);
      if (after?.deadAt === undefined) return { result: 'skipped', after: run };
      if (after.token === run.token) throw error;
      if (after.transientFailures > run.transientFailures) this.#rests.failed(run.name, Number(after.retryAt), now());
      return (await this.#parkIfHopeless(after)) ? parked(after) : { result: 'failed', after };
    }
  }

  async #parkIfHopeless(run: RunRecord): Promise<boolean> {
    if (!this.#options.watch || !keepsFailing(run, this.#maxAttempts)) return false;
    return (await currentStore()).runs.park(run, run.token);
  }
}

function parked(run: RunRecord): { result: 'parked'; after: RunRecord } {
  return { result: 'parked', after: { ...run, state: 'parked' } };
}
