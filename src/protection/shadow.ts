// Shadow mode holds nothing and changes nothing. It looks at each attempt as that ends, by when the limits are known,
// and plays it through a budget of its own.
import type { AttemptEvent } from '../events/events.js';
import { isLimit } from '../events/outcomes.js';
import type { Answer } from '../providers/types.js';
import type { Attempt } from '../tracking/attempt.js';
import type { Call } from '../tracking/call.js';
import type { Shadow } from '../tracking/gate.js';
import { CallRetries } from './call-retries.js';
import { fallbacksOf } from './model-chain.js';
import { ModelRequest } from './model-request.js';
import { isCut } from './passage.js';
import type { GuardedPool, Pools } from './pools.js';
import { beyondLimits, fitCeiling } from './prompt-check.js';
import { Recorder } from './recorder.js';
import { isRetryable } from './retry-policy.js';
import { rulesFor, type Rules } from './rules.js';
import { backgroundClock } from './system-clock.js';

const retriesOf = new WeakMap<Call, CallRetries>();

export function shadowOf(pools: Pools): Shadow {
  return (attempt, body) => {
    const request = ModelRequest.of(attempt.url, attempt.headers, body);
    const ended = (event: AttemptEvent, answer: Answer) => new Rehearsal(attempt, request!, pools).play(event, answer);
    return request && { open: false, sent() {}, responded() {}, streamError: () => undefined, ended };
  };
}

class Rehearsal {
  readonly #attempt: Attempt;
  readonly #request: ModelRequest;
  readonly #pool: GuardedPool;
  readonly #rules: Rules;
  readonly #recorder: Recorder;
  readonly #fallback: string | undefined;

  constructor(attempt: Attempt, request: ModelRequest, pools: Pools) {
    this.#attempt = attempt;
    this.#request = request;
    this.#pool = pools.of(request);
    this.#rules = rulesFor(attempt.scope);
    this.#recorder = new Recorder(attempt.scope?.place, true);
    this.#recorder.flush(attempt.call?.info.id);
    this.#fallback = fallbacksOf(request.facts.model)[0];
  }

  play(event: AttemptEvent, answer: Answer): void {
    this.#learnLimits(answer);
    // Under protection there would have been no need for most retries, so only first attempts join the line.
    if (event.number === 1 && !(this.#checkPrompt() && this.#pace(event))) return;
    if (!this.#attempt.streaming) this.#retry(event);
    else if (this.#rules.streamErrors && isCut(answer)) this.#record('stream_error');
  }

  #record(action: Parameters<Recorder['protection']>[0], waitedMs?: number): void {
    const priority = action === 'admitted' || action === 'wait_refused' ? this.#rules.priority : undefined;
    this.#recorder.protection(action, this.#pool, this.#request, { waitedMs, priority });
  }

  /** Only their sizes count. What is left of them reflects traffic that nobody paced. */
  #learnLimits({ limits = [] }: Answer): void {
    for (const { kind, windowMs, limit } of limits) {
      const known = this.#pool.limits.find((other) => other.kind === kind && other.windowMs === windowMs);
      if (limit && !known) this.#pool.limits.push({ kind, windowMs, limit, refills: true });
    }
  }

  #checkPrompt(): boolean {
    const { trimmed, excess } = fitCeiling(this.#request, this.#rules);
    const refused = excess ?? (this.#rules.promptChecks && beyondLimits(trimmed ?? this.#request, this.#pool.limits));
    if (trimmed) this.#record('trimmed');
    if (refused) this.#record('prompt_refused');
    return !refused;
  }

  /** Returns whether the request would have been sent to this model. */
  #pace({ startedAt, endedAt, charge: cost, failure }: AttemptEvent): boolean {
    const { pacing, priority, maxWaitMs, fallbackAfterMs } = this.#rules;
    if (!pacing) return true;
    const { route, facts } = this.#request;
    const charge = failure ? this.#pool.reservation(route, facts) : cost;
    const { class: reason, retryAfterMs: expectedMs } = this.#pool.budget.outlook(charge, priority);
    if (this.#fallback && expectedMs > fallbackAfterMs) {
      this.#recorder.fallback(facts.model, this.#fallback, reason);
      return false;
    }
    // A wait for quota is recorded now, since the process may be gone before it would have ended.
    if (expectedMs > 0)
      this.#record(expectedMs > maxWaitMs ? 'wait_refused' : 'admitted', Math.min(expectedMs, maxWaitMs));
    if (expectedMs > maxWaitMs) return false;
    // A waiter must not hold `this`, and with it the prompt.
    const [recorder, pool] = [this.#recorder, this.#pool];
    pool.budget.request({
      charge,
      priority,
      maxWaitMs,
      admit(lease) {
        if (expectedMs === 0)
          recorder.protection('admitted', pool, { route, facts }, { waitedMs: lease.waitedMs, priority });
        lease.answered();
        backgroundClock.after(endedAt - startedAt, () => lease.release());
      },
    });
    return true;
  }

  #retry({ failure, startedAt, status }: AttemptEvent): void {
    const { call, scope } = this.#attempt;
    if (!call) return;
    const retries = retriesOf.get(call) ?? new CallRetries(scope, this.#rules);
    retriesOf.set(call, retries);
    if (!failure) return status === undefined ? undefined : retries.succeeded();
    const retryable = this.#rules.retries && isRetryable(failure);
    const delayMs = retries.delayAfter(failure);
    const fallback = isLimit(failure.class) ? this.#fallback : undefined;
    const prefersFallback = !retryable || (fallback !== undefined && delayMs > this.#rules.fallbackAfterMs);
    if (!prefersFallback && !retries.spend(this.#pool.label, startedAt, delayMs)) this.#record('retry', delayMs);
    else if (fallback) this.#recorder.fallback(this.#request.facts.model, fallback, failure.class);
    else if (retryable) this.#record('retry_refused');
  }
}
