import { AsyncLocalStorage } from 'node:async_hooks';
import type { Failure, Outcome } from '../events/outcomes.js';
import { activeRuntime } from '../events/runtime.js';

/** A reason to doubt a result. */
export interface Flaw {
  /** `lesser`: a fallback or a stale cache entry answered. */
  reason: Outcome | 'lesser';
  failure?: Failure;
  /** The piece of work that went wrong, where doing it again can make up for it. */
  subject?: string;
  /** Set when that work was a stage of a durable run. */
  stage?: { label: string; error: unknown };
  forgiven?: true;
}

const MAX_FLAWS = 1000;
const EVIDENCE = Symbol.for('ratewatch.evidence');
const storage = ((globalThis as { [EVIDENCE]?: AsyncLocalStorage<Evidence> })[EVIDENCE] ??= new AsyncLocalStorage());

/**
 * Gathers what a function's result rests on: the calls that the watcher saw go wrong, and what it cannot see, such as a
 * failed stage or another caller's request that was shared. What is not forgiven counts for the enclosing work too.
 */
export class Evidence {
  readonly #outer = storage.getStore();
  readonly #probe = activeRuntime()?.probe();
  #noted: Flaw[] = [];
  #closed = false;
  readonly #standsAlone: boolean;
  readonly #subject: string | undefined;

  /** `standsAlone`: this work is not affected by flaws around it, as one durable run inside another is not. */
  constructor(standsAlone = false, subject?: string) {
    this.#standsAlone = standsAlone;
    this.#subject = subject;
  }

  static current(): Evidence | undefined {
    return storage.getStore();
  }

  run<T>(work: () => T): T {
    return storage.run(this, () => (this.#probe ? this.#probe.run(work) : work()));
  }

  /** Whether this is the work on `subject`, or a part of it. */
  isWithin(subject: string): boolean {
    return this.#subject === subject || !!this.#outer?.isWithin(subject);
  }

  note(flaw: Flaw): void {
    if (this.#closed) return this.#outer?.note(flaw);
    if (flaw.reason === 'lesser' && this.#noted.some((other) => other.reason === 'lesser' && !other.forgiven)) return;
    if (this.#noted.push(flaw) > MAX_FLAWS) this.#noted.pop();
  }

  /** The flaws noted so far, here and in the enclosing work. */
  noted(): Flaw[] {
    this.#noted = this.#noted.filter((flaw) => !flaw.forgiven);
    return this.#outer && !this.#standsAlone ? [...this.#noted, ...this.#outer.noted()] : this.#noted;
  }

  /** The subject is being done again, so its earlier flaws no longer count. */
  mend(subject: string): void {
    for (const flaw of this.noted()) if (flaw.subject === subject) flaw.forgiven = true;
  }

  /** Ends the gathering, and gives the flaws that stand. */
  close(): Flaw[] {
    this.#closed = true;
    const noted = this.#noted.filter((flaw) => !flaw.forgiven);
    this.#noted = [];
    for (const flaw of noted) this.#outer?.note(flaw);
    const calls = this.#probe?.close() ?? [];
    return [...noted, ...calls.map(({ outcome, failure }) => ({ reason: outcome, failure }))];
  }

  /** After `close`: those flaws have been dealt with. */
  forgive(flaws: Flaw[]): void {
    for (const flaw of flaws) flaw.forgiven = true;
    this.#probe?.forgive();
  }
}
