import { clearInterval, setInterval } from '../platform/clock.js';
import { persevere } from '../store/persevere.js';
import type { FailedAttempt, Hold, RunStore } from '../store/store.js';
import { RunHeldError } from './errors.js';

// Long enough for a Redis server to restart. By now quota has been spent, so the result is worth waiting for.
const PATIENCE_MS = 30_000;

/** One attempt's hold on a run, renewed until `end`. A write rejects if another worker has taken the run. */
export class Lease {
  readonly #store: RunStore;
  readonly #hold: Hold;
  readonly #heartbeat: NodeJS.Timeout;

  constructor(store: RunStore, hold: Hold) {
    this.#store = store;
    this.#hold = hold;
    // A beat that fails is made up by the next, and a lease that is lost shows at the next write.
    this.#heartbeat = setInterval(() => store.renew(hold).catch(() => {}), hold.leaseMs / 3).unref();
  }

  get token(): string {
    return this.#hold.token;
  }

  beginStage(label: string): Promise<void> {
    return this.#write(() => this.#store.renew(this.#hold, label));
  }

  saveStage(key: string, value: string): Promise<void> {
    return this.#write(() => this.#store.saveStage(this.#hold, key, value));
  }

  finish(result: string, keepMs: number): Promise<void> {
    return this.#write(() => this.#store.finish(this.#hold, result, keepMs));
  }

  /** `persistent`: the store is not already known to be away. */
  async fail(attempt: FailedAttempt, persistent: boolean): Promise<void> {
    await persevere(persistent ? PATIENCE_MS : 0, () => this.#store.fail(this.#hold, attempt));
  }

  end(): void {
    clearInterval(this.#heartbeat);
  }

  async #write(write: () => Promise<boolean>): Promise<void> {
    if (await persevere(PATIENCE_MS, write)) return;
    throw new RunHeldError(
      `This run of ${this.#hold.name} lost its lease, and was taken over or dropped. ` +
        'If the process can be blocked or paused for that long, raise leaseMs.',
    );
  }
}
