import type { Worker } from 'node:worker_threads';
import { now } from '../platform/clock.js';
import { yarnLoaders } from '../platform/plug-n-play.js';
import { ownFile } from '../platform/require.js';
import {
  CANNOT_LOAD,
  DIED,
  FLUSH_DEADLINE_MS,
  LOAD_DEADLINE_MS,
  LOADING,
  PROGRESS,
  READY,
  reportCollectorTrouble,
  setProgress,
  SLOTS,
  TROUBLE_REPORTED,
  UNREAD_ITEMS,
  type FlushRequest,
  type WorkerSetup,
} from './handover.js';
import type { Packer } from './packing.js';
import { awaitWaits, type Wait } from './waits.js';

/** At exit after a flush that timed out and is still stuck, so that the deadline is not paid twice. */
const SECOND_DEADLINE_MS = 100;
// Nearly everything that the worker allocates dies young, and V8 would let the young space alone grow to 48 MB.
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 6, maxOldGenerationSizeMb: 256 };

/** One export worker, as seen from the app's thread. */
export class WorkerHandle {
  readonly #shared = new Int32Array(new SharedArrayBuffer(SLOTS * Int32Array.BYTES_PER_ELEMENT));
  readonly #worker: Worker;
  #lastTicket = READY;
  #timedOutTicket = 0;

  /** Throws if no worker can be started. */
  constructor(setup: Omit<WorkerSetup, 'shared'>, predecessor?: WorkerHandle) {
    const shared = this.#shared;
    if (predecessor) shared[TROUBLE_REPORTED] = Atomics.load(predecessor.#shared, TROUBLE_REPORTED);
    const file = ownFile('telemetry/worker/ratewatch-worker.js');
    // A worker reports a missing file through an event, which an exiting process would wait for in vain.
    process.getBuiltinModule('node:fs').accessSync(file);
    this.#worker = new (process.getBuiltinModule('node:worker_threads').Worker)(file, {
      name: 'ratewatch',
      workerData: { ...setup, shared } satisfies WorkerSetup,
      // The app's preloads and loaders must not run there, nor its stdout and stderr gain a pipe.
      execArgv: [],
      env: { ...process.env, NODE_OPTIONS: yarnLoaders('--require') },
      stdout: true,
      stderr: true,
      resourceLimits: RESOURCE_LIMITS,
    });
    const died = () => this.progress !== CANNOT_LOAD && setProgress(shared, DIED);
    this.#worker.on('error', died).on('exit', died).unref();
  }

  get progress(): number {
    return Atomics.load(this.#shared, PROGRESS);
  }

  get unreadItems(): number {
    return Atomics.load(this.#shared, UNREAD_ITEMS);
  }

  send(packer: Packer): void {
    const { count } = packer;
    const batch = packer.take();
    Atomics.add(this.#shared, UNREAD_ITEMS, count);
    this.#worker.postMessage(batch, [batch.cells.buffer]);
  }

  flush(): Promise<void> {
    return awaitWaits(this.#shared, PROGRESS, this.#flushing(false, FLUSH_DEADLINE_MS));
  }

  flushAtExit(): void {
    const stuck = this.progress < this.#timedOutTicket;
    for (const wait of this.#flushing(true, stuck ? SECOND_DEADLINE_MS : FLUSH_DEADLINE_MS)) {
      Atomics.wait(this.#shared, PROGRESS, ...wait);
    }
  }

  /** Asks for a flush, and gives each wait that is needed until it is done or out of time. */
  *#flushing(isLast: boolean, deadlineMs: number): Generator<Wait> {
    const ticket = ++this.#lastTicket;
    this.#worker.postMessage({ ticket, isLast } satisfies FlushRequest);
    if (!this.#timedOutTicket) yield [LOADING, LOAD_DEADLINE_MS];
    const deadline = now() + deadlineMs;
    for (let progress = this.progress; progress >= LOADING && progress < ticket; progress = this.progress) {
      if (now() >= deadline) {
        this.#timedOutTicket = ticket;
        return reportCollectorTrouble(this.#shared, `the export did not finish within ${FLUSH_DEADLINE_MS / 1000} s`);
      }
      yield [progress, deadline - now()];
    }
  }
}
