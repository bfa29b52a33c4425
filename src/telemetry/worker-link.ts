import type { StatusEvent } from '../events/events.js';
import type { Runtime } from '../events/runtime.js';
import { clearTimeout, now, setTimeout } from '../platform/clock.js';
import { guarded } from '../platform/guard.js';
import { reportOnce } from '../platform/terminal.js';
import { destinationOf, metricSchedule } from './environment.js';
import { CANNOT_LOAD, DIED, type Item, type WorkerSetup } from './handover.js';
import { OUTPUT } from './identity.js';
import { Packer } from './packing.js';
import { WorkerHandle } from './worker-handle.js';

const BATCH_ITEMS = 512;
const BATCH_DELAY_MS = 500;
/** A worker reads as fast as an app can call, so only one that is wedged comes near this. */
const MAX_UNREAD_ITEMS = 250_000;
/** A worker that keeps dying is restarted at once this many times, and after that only this often. */
const PROMPT_RESTARTS = 5;
const RESTART_PAUSE_MS = 60_000;

/** Hands items to the export worker in batches. Starts the worker when there is first a need, and again if it dies. */
export class WorkerLink {
  readonly #makesSpans: boolean;
  readonly #runtime: Runtime;
  /** Decided at first use and not at start-up, since dotenv sets the variables in between. */
  #setup: Omit<WorkerSetup, 'shared'> | 'off' | undefined;
  #worker: WorkerHandle | undefined;
  #starts = 0;
  #startedAt = 0;
  readonly #packer = new Packer();
  /** Kept apart, since the last word on what is open must get through, or the gauges would stand still. */
  readonly #statuses: StatusEvent[] = [];
  #timer: NodeJS.Timeout | undefined;
  #dropped = 0;

  constructor(runtime: Runtime, { makesSpans }: { makesSpans: boolean }) {
    this.#runtime = runtime;
    this.#makesSpans = makesSpans;
  }

  /** Starts the worker now, so that it loads while the app waits for its first answer. */
  prepare(): void {
    if (this.#isOn()) this.#liveWorker();
  }

  write(item: Item): void {
    if (!this.#isOn()) return;
    if (item.type === 'status') this.#statuses.push(item);
    else this.#packer.add(item);
    if (this.#packer.count >= BATCH_ITEMS) this.#send();
    else this.#timer ??= setTimeout(this.#sendLate, BATCH_DELAY_MS).unref();
  }

  async flush(): Promise<void> {
    if (this.#setup) await this.#send()?.flush();
  }

  #isOn(): boolean {
    if (this.#setup) return this.#setup !== 'off';
    const traces = destinationOf('TRACES');
    const metrics = { ...destinationOf('METRICS'), schedule: metricSchedule() };
    if (traces.exporters.length + metrics.exporters.length === 0) return this.#turnOff();
    const instanceId = process.getBuiltinModule('node:crypto').randomUUID();
    this.#setup = { instanceId, makesSpans: this.#makesSpans, traces, metrics };
    // An output of its own, so that what was handed over is delivered even if an instrumentation takes our place.
    this.#runtime.setOutput(`${OUTPUT} flush ${this.#makesSpans ? 'of the preload' : 'of the SDK'}`, {
      write() {},
      flush: () => this.flush(),
      close: () => this.#close(),
    });
    return true;
  }

  #close(): void {
    const worker = this.#send();
    worker?.flushAtExit();
    if (worker?.progress === CANNOT_LOAD) this.#cannotStart();
  }

  /** Without our output, the runtime prints its summary at exit. */
  #turnOff(): false {
    this.#setup = 'off';
    this.#runtime.setOutput(OUTPUT, undefined);
    return false;
  }

  #cannotStart(error?: unknown): undefined {
    const forbidden = (error as NodeJS.ErrnoException | undefined)?.code === 'ERR_ACCESS_DENIED';
    const fix = forbidden
      ? 'Run Node with --allow-worker and let it read node_modules'
      : 'Keep ratewatch out of your bundle (mark it external) and install it with its dependencies';
    reportOnce(
      'worker',
      `the export worker cannot start, so nothing is exported. ${fix}, or use ratewatch/instrumentation with your own OpenTelemetry SDK.`,
    );
    this.#turnOff();
  }

  #liveWorker(): WorkerHandle | undefined {
    const last = this.#worker;
    if (typeof this.#setup !== 'object') return undefined;
    if (last?.progress === CANNOT_LOAD) return this.#cannotStart();
    if (last && last.progress !== DIED) return last;
    if (this.#starts > PROMPT_RESTARTS && now() - this.#startedAt < RESTART_PAUSE_MS) return undefined;
    if (last) {
      this.#dropped += last.unreadItems;
      reportOnce('worker died', 'the export worker died and was restarted; its counters begin again from zero.');
    }
    this.#starts++;
    this.#startedAt = now();
    try {
      return (this.#worker = new WorkerHandle(this.#setup, last));
    } catch (error) {
      return this.#cannotStart(error);
    }
  }

  readonly #sendLate = guarded('the export', () => this.#send());

  #send(): WorkerHandle | undefined {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const packer = this.#packer;
    const statuses = this.#statuses.splice(0);
    const worker = this.#liveWorker();
    if (!worker || worker.unreadItems > MAX_UNREAD_ITEMS) {
      this.#dropped += packer.count;
      packer.take();
    } else if (this.#dropped > 0) {
      packer.add({ type: 'dropped', at: now(), what: 'events', count: this.#dropped });
      this.#dropped = 0;
    }
    if (!worker) return undefined;
    for (const status of statuses) packer.add(status);
    if (packer.count > 0) worker.send(packer);
    return worker;
  }
}
