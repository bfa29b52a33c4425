import { UNSENT } from '../budget/pool-budget.js';
import { isLimit, type Failure } from '../events/outcomes.js';
import { now } from '../platform/clock.js';
import { endHeldCall } from '../tracking/held-calls.js';
import type { Scope } from '../tracking/scope.js';
import { isTimeout } from '../tracking/thrown.js';
import { CallRetries } from './call-retries.js';
import {
  PromptTooLargeError,
  RetryBudgetError,
  type PromptTooLargeDetails,
  type RetryBudgetDetails,
} from './errors.js';
import { ModelChain, type Outlook } from './model-chain.js';
import type { ModelRequest } from './model-request.js';
import { AdmittedPassage, type Admission, type Traveller } from './passage.js';
import type { GuardedPool, Pools } from './pools.js';
import { beyondLimits, expectedFacts, fitCeiling } from './prompt-check.js';
import { Recorder } from './recorder.js';
import { isRetryable } from './retry-policy.js';
import { rulesFor, type Rules } from './rules.js';
import { sleepUntil, waitInLine, type Signal } from './waiting.js';

/** AWS takes a signature for five minutes. */
const SIGNATURE_LIFE_MS = 240_000;

/** What the app asked for once, as the gate sees it: when and where each attempt goes, and when to give up. */
export class GuardedCall implements Traveller {
  readonly original: ModelRequest;
  readonly pools: Pools;
  readonly rules: Rules;
  readonly recorder: Recorder;
  /** The latest attempt. */
  passage: AdmittedPassage | undefined;
  /** Set once the call is given up. It makes the error, from the SDK's own where there is one. */
  verdict: ((cause?: unknown) => Error) | undefined;
  readonly #retries: CallRetries;
  readonly askedAt = now();
  #chain: ModelChain | undefined;
  #request: ModelRequest;
  /** What last stood in the way. */
  #obstacle: Failure | undefined;
  #attempts = 0;
  #notBefore = 0;
  #queuedMs = 0;

  constructor(request: ModelRequest, scope: Scope | undefined, pools: Pools) {
    this.original = this.#request = request;
    this.pools = pools;
    this.rules = rulesFor(scope);
    this.recorder = new Recorder(scope?.place);
    this.#retries = new CallRetries(scope, this.rules);
  }

  get askedModel(): string {
    return this.original.facts.model;
  }

  succeeded(): void {
    this.#retries.succeeded();
  }

  /** Waits until the next attempt may go. Rejects, and ends the call, if it may not or the signal aborts. */
  async admit(signal: Signal): Promise<AdmittedPassage> {
    try {
      this.#chain ??= new ModelChain(this.#withinCeiling(), (request) => !this.#excess(request));
      await sleepUntil(this.#notBefore, signal);
      const admission = await this.#awaitTurn(this.#chain, signal);
      this.#attempts += 1;
      return (this.passage = new AdmittedPassage(this, admission));
    } catch (error) {
      const refused = error instanceof RetryBudgetError || error instanceof PromptTooLargeError;
      if (refused) this.verdict = () => error;
      const { url, route, facts, headers } = this.original;
      const held = { url, route, facts, headers, pool: this.pools.of(this.#request).label, since: this.askedAt };
      const limit = this.#obstacle && isLimit(this.#obstacle.class) ? this.#obstacle : undefined;
      this.recorder.flush(endHeldCall(held, error, refused ? error.failure : undefined, limit));
      throw error;
    }
  }

  /**
   * Decides whether a failed attempt is followed by another. If it is not, `verdict` is set where protection gave up,
   * and is not where the failure simply stands. `mayRetry` is false where only a fallback is wanted.
   */
  goesOnAfter(
    { request, pool, sentAt, endedAt = now() }: AdmittedPassage,
    failure: Failure,
    mayRetry: boolean,
  ): boolean {
    this.#obstacle = failure;
    const retryable = mayRetry && this.rules.retries && isRetryable(failure);
    const delayMs = this.#retries.delayAfter(failure);
    const fallsBack = () => isLimit(failure.class) && this.#chain?.drop(request) === true;
    if ((!retryable || delayMs > this.rules.fallbackAfterMs) && fallsBack()) return true;
    if (!retryable) return false;

    const reason = this.#retries.spend(pool.label, sentAt, delayMs);
    if (!reason) {
      this.#notBefore = endedAt + delayMs;
      this.recorder.protection('retry', pool, request, { waitedMs: delayMs });
      return true;
    }
    if (fallsBack()) return true;
    this.recorder.protection('retry_refused', pool, request);
    this.giveUp(reason, pool, failure, failure.retryAfterMs ?? delayMs);
    return false;
  }

  giveUp(
    reason: RetryBudgetDetails['reason'],
    pool: GuardedPool,
    failure: Failure,
    retryAfterMs: number,
  ): (cause?: unknown) => Error {
    const details = {
      ...this.recorder.place,
      reason,
      pool: pool.label,
      failure,
      attempts: this.#attempts,
      retryAfterMs,
    };
    let error: Error | undefined;
    return (this.verdict = (cause) => (error ??= new RetryBudgetError({ ...details, cause })));
  }

  #withinCeiling(): ModelRequest {
    const { trimmed, excess } = fitCeiling(this.original, this.rules);
    if (excess) this.#refusePrompt(excess);
    if (trimmed) this.recorder.protection('trimmed', this.pools.of(trimmed), trimmed);
    return (this.#request = trimmed ?? this.original);
  }

  #excess(request: ModelRequest, pool = this.pools.of(request)): PromptTooLargeDetails | undefined {
    return this.rules.promptChecks ? beyondLimits(request, pool.budget.limits()) : undefined;
  }

  #refusePrompt(excess: PromptTooLargeDetails): never {
    const pool = this.pools.of(this.#request);
    this.recorder.protection('prompt_refused', pool, this.#request);
    throw new PromptTooLargeError({ ...this.recorder.place, ...excess, pool: pool.label });
  }

  #outlook(request: ModelRequest): Outlook {
    const pool = this.pools.of(request);
    const charge = pool.reservation(request.route, request.facts);
    const outlook = pool.budget.outlook(charge, this.rules.priority, this.original.credential);
    if (request === this.#request && outlook.retryAfterMs > this.rules.fallbackAfterMs) this.#obstacle = outlook;
    return outlook;
  }

  async #awaitTurn(chain: ModelChain, signal: Signal): Promise<Admission> {
    const { priority, pacing, fallbackAfterMs, maxWaitMs } = this.rules;
    const { credential } = this.original;
    const joinedAt = now();
    const deadline =
      joinedAt + Math.min(maxWaitMs - this.#queuedMs, this.original.signed ? SIGNATURE_LIFE_MS : Infinity);
    for (;;) {
      const { request, provisional } = chain.choose((candidate) => this.#outlook(candidate), fallbackAfterMs);
      const [from, to] = [this.#request.facts.model, request.facts.model];
      if (from !== to) this.recorder.fallback(from, to, this.#obstacle?.class ?? 'rate_limited');
      this.#request = request;

      const pool = this.pools.of(request);
      const charge = pool.reservation(request.route, expectedFacts(request));
      const knownExcess = this.#excess(request, pool);
      if (knownExcess) this.#refusePrompt(knownExcess);
      if (!pacing) return { request, pool, charge };

      const patienceMs = Math.max(0, Math.min(deadline - now(), provisional ? fallbackAfterMs : Infinity));
      const asking = { charge, credential, priority, maxWaitMs: patienceMs, since: this.askedAt };
      const waiting = waitInLine(pool, asking, signal, () => this.pools.of(request) === pool);
      const turn = await waiting.catch((reason: unknown) => {
        // An abort that comes while a cold pool is being probed has no limit behind it.
        const outlook = pool.budget.outlook(charge, priority, credential);
        if (outlook.limit || outlook.status || isTimeout(reason)) this.#obstacle = outlook;
        throw reason;
      });
      const waitedMs = now() - joinedAt;
      if ('lease' in turn) {
        // The pool's limits may have been learned during the wait.
        const learnedExcess = turn.lease.waitedMs >= 1 ? this.#excess(request, pool) : undefined;
        if (learnedExcess) turn.lease.release(UNSENT);
        if (learnedExcess) this.#refusePrompt(learnedExcess);
        this.#queuedMs += waitedMs;
        this.recorder.protection('admitted', pool, request, { waitedMs, priority });
        return { request, pool, charge, lease: turn.lease };
      }
      if ('moved' in turn) continue;

      const { reason, failure } = turn.refusal;
      this.#obstacle = failure;
      if (provisional) chain.markSlow(request);
      if (provisional || (failure.class === 'quota_exhausted' && chain.drop(request))) continue;
      this.recorder.protection('wait_refused', pool, request, { waitedMs, priority });
      throw this.giveUp(reason, pool, failure, failure.retryAfterMs ?? 0)();
    }
  }
}
