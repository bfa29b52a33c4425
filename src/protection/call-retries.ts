import type { Failure } from '../events/outcomes.js';
import { now } from '../platform/clock.js';
import type { Scope } from '../tracking/scope.js';
import { retryDelay } from './retry-policy.js';
import { RunBudget, type RetryAllowance } from './run-budget.js';

const runBudgets = new WeakMap<Scope, RunBudget>();

function runBudgetIn(scope: Scope | undefined, allowance: RetryAllowance): RunBudget {
  let run: Scope | undefined;
  for (let above = scope; above; above = above.parent) if (above.info?.kind === 'pipeline') run = above;
  const budget = (run && runBudgets.get(run)) ?? new RunBudget(allowance);
  if (run) runBudgets.set(run, budget);
  return budget;
}

/** One call's draw on the budget of its pipeline run, or on a budget of its own outside one. */
export class CallRetries {
  readonly #budget: RunBudget;
  #count = 0;

  constructor(scope: Scope | undefined, allowance: RetryAllowance) {
    this.#budget = runBudgetIn(scope, allowance);
  }

  delayAfter(failure: Failure): number {
    return retryDelay(failure, this.#count + 1, Math.random());
  }

  /** Pays for a retry, or says what is lacking. */
  spend(pool: string, sentAt: number, delayMs: number): ReturnType<RunBudget['spend']> {
    this.#count += 1;
    return this.#budget.spend({ pool, call: this, sentAt, now: now(), delayMs });
  }

  succeeded(): void {
    this.#budget.succeeded();
  }
}
