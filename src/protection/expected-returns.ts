import type { Clock } from '../budget/clock.js';
import { BoundedMap } from '../platform/bounded-map.js';

const MAX_CALLS = 1000;
/** Longer than any library's back-off. */
const RETURN_WITHIN_MS = 70_000;
/** LangChain's default. */
const UNCOUNTED_RETRIES = 6;

/** Failed calls that a library may send again out of our hooks' sight, by what their requests look like. */
export class ExpectedReturns<Call> {
  readonly #clock: Clock;
  readonly #calls = new BoundedMap<string, { call: Call; guessesLeft: number; cancelExpiry(): void }>(MAX_CALLS);

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get empty(): boolean {
    return this.#calls.size === 0;
  }

  expect(likeness: string, call: Call): void {
    const known = this.#calls.get(likeness);
    known?.cancelExpiry();
    const guessesLeft = (known?.guessesLeft ?? 0) + (known?.call === call ? 0 : UNCOUNTED_RETRIES);
    // A call holds its prompt, so it must not stay until others push it out.
    const cancelExpiry = this.#clock.after(RETURN_WITHIN_MS, () => this.#calls.delete(likeness), true);
    this.#calls.set(likeness, { call, guessesLeft, cancelExpiry });
  }

  /** For a request that says that it is a retry. */
  find(likeness: string): Call | undefined {
    return this.#calls.get(likeness)?.call;
  }

  /** For one that may as well be the app asking anew, which must not be refused for ever. */
  guess(likeness: string): Call | undefined {
    const known = this.#calls.get(likeness);
    if (!known?.guessesLeft) return undefined;
    known.guessesLeft -= 1;
    return known.call;
  }
}
