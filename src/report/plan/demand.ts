import type { Charge } from '../../events/events.js';
import { isFailure, isLimit, LIMIT_KINDS } from '../../events/outcomes.js';
import { addCharge } from '../../budget/charge.js';
import { Column, entry } from '../collections.js';
import { NO_AGENT } from '../format.js';
import type { AttemptRecord, CallRecord } from '../log/records.js';
import { type KnownLimit, LimitTally } from '../tally/limits.js';
import { MINUTE_MS, UseList, type Uses } from '../tally/uses.js';

/** What the app asked of one pool: each call once, at the time that it was made. */
export interface Demand {
  provider: string;
  uses: Uses;
  limits: KnownLimit[];
  /** Calls that a limit kept from any answer, so that their size is a guess. */
  guessedCalls: number;
  /** The minutes, counted from the epoch, in which a call was made that a limit or overload defeated. */
  outageMinutes: Set<number>;
}

interface Answered {
  calls: number;
  total: Charge;
}

function meanOf({ calls, total }: Answered): Charge {
  const mean = LIMIT_KINDS.map((kind) => [kind, Math.round((total[kind] ?? 0) / Math.max(1, calls))]);
  return { ...Object.fromEntries(mean), requests: 1 };
}

export class DemandTally {
  readonly #uses = new UseList();
  readonly #limits = new LimitTally();
  readonly #providers = new Set<string>();
  readonly #answered = new Map<string, Answered>();
  readonly #unansweredAt = new Map<string, Column<Float64Array>>();
  readonly #outageMinutes = new Set<number>();

  /** A call has one attempt that did not fail, or else none, and then its own line stands for it. */
  addAttempt(attempt: AttemptRecord): void {
    const { at, delayMs = 0, ms, agent = NO_AGENT, outcome, charge } = attempt;
    this.#limits.add(attempt);
    this.#providers.add(attempt.provider);
    if (isFailure(outcome)) return;
    this.#uses.add(at - delayMs, ms, agent, charge);
    const answered = entry(this.#answered, agent, () => ({ calls: 0, total: {} }));
    answered.calls++;
    addCharge(answered.total, charge);
  }

  addCall({ at, ms, agent = NO_AGENT, outcome, attempts, limited = 0 }: CallRecord): void {
    if (!isFailure(outcome) && attempts > limited) return;
    if (outcome === 'error' || outcome === 'too_large') return this.#uses.add(at, ms, agent, { requests: 1 });
    entry(this.#unansweredAt, agent, () => new Column(Float64Array)).push(at);
    if (isLimit(outcome) || limited > 0) this.#outageMinutes.add(Math.floor(at / MINUTE_MS));
  }

  finish(): Demand {
    const all: Answered = { calls: 0, total: {} };
    for (const { calls, total } of this.#answered.values()) {
      all.calls += calls;
      addCharge(all.total, total);
    }
    let guessedCalls = 0;
    for (const [agent, times] of this.#unansweredAt) {
      const mean = meanOf(this.#answered.get(agent) ?? all);
      for (const at of times.values()) this.#uses.add(at, 0, agent, mean);
      guessedCalls += times.length;
    }
    const [provider = ''] = [...this.#providers].sort();
    const outageMinutes = this.#outageMinutes;
    return { provider, uses: this.#uses.sorted(), limits: this.#limits.latest(), guessedCalls, outageMinutes };
  }
}
