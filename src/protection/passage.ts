import { UNSENT, type Lease } from '../budget/pool-budget.js';
import type { AttemptEvent, Charge } from '../events/events.js';
import { isLimit, type Failure } from '../events/outcomes.js';
import { now } from '../platform/clock.js';
import { readLimits } from '../providers/limits/headers.js';
import type { Answer, HeaderSource } from '../providers/types.js';
import type { Attempt } from '../tracking/attempt.js';
import type { Passage } from '../tracking/gate.js';
import { TruncatedStreamError } from './errors.js';
import type { ModelRequest } from './model-request.js';
import type { GuardedPool, Pools } from './pools.js';
import { calibrateFrom } from './prompt-check.js';
import type { Recorder } from './recorder.js';
import { systemClock } from './system-clock.js';
import { moveWaiters } from './waiting.js';

export interface Admission {
  request: ModelRequest;
  pool: GuardedPool;
  charge: Charge;
  /** Absent when pacing is off. */
  lease?: Lease;
}

/** The call that a passage is part of. */
export interface Traveller {
  readonly original: ModelRequest;
  readonly askedModel: string;
  readonly askedAt: number;
  readonly recorder: Recorder;
  readonly pools: Pools;
  readonly rules: { streamErrors: boolean };
  succeeded(): void;
}

/** A body that nobody reads for this long gives up what it holds, since its reader may be waiting for other calls. */
const NEGLECT_MS = 30_000;

/** The stream was cut, by its provider or the network and not by its reader, or a limit ended it. */
export function isCut({ outcome, failure }: Answer): boolean {
  return outcome === 'truncated' ? failure?.class !== 'timeout' : isLimit(outcome);
}

/** One admitted attempt. It keeps the budget's books as tracking tells it what happens. */
export class AdmittedPassage implements Passage {
  readonly request: ModelRequest;
  readonly sentAt = now();
  pool: GuardedPool;
  open = true;
  /** False if the provider has said not to. */
  allowsRetry = true;
  attempt: Attempt | undefined;
  /** Why the attempt failed, once it has. A stream that has begun is never a failure here: it cannot be sent again. */
  failure: Failure | undefined;
  endedAt: number | undefined;
  /** Called when the attempt ends. */
  onEnd: (() => void) | undefined;
  readonly #call: Traveller;
  readonly #charge: Charge;
  #lease: Lease | undefined;
  #cut = false;
  #streamError: Error | undefined;
  #stopWatchdog: (() => void) | undefined;

  constructor(call: Traveller, { request, pool, charge, lease }: Admission) {
    this.#call = call;
    this.request = request;
    this.pool = pool;
    this.#charge = charge;
    this.#lease = lease;
  }

  get askedModel(): string {
    return this.#call.askedModel;
  }

  get askedAt(): number {
    return this.#call.askedAt;
  }

  sent(attempt: Attempt): void {
    this.attempt = attempt;
    this.#call.recorder.flush(attempt.call?.info.id);
  }

  responded(status: number, headers: HeaderSource): void {
    this.open = false;
    this.allowsRetry = status < 400 || headers.get('x-should-retry') !== 'false';
    const pool = this.#call.pools.of(this.request, headers);
    const [left, leftLease] = [this.pool, this.#lease];
    this.pool = pool;
    // The response has named the account, whose pool is where this request belongs.
    if (pool !== left) this.#lease &&= pool.budget.adopt(this.#charge, this.#call.original.credential, this.sentAt);
    if (status < 400) {
      const limits = readLimits(this.request.route, headers, now());
      const { stream } = this.request.facts;
      this.#lease?.answered(limits);
      // The model has finished with an answer that is not streamed, whether or not the app ever reads it.
      if (!stream) this.#lease?.vacate();
      // Output stays reserved until the body has told it, so a neglected one is settled at the estimate.
      if (limits?.some(({ kind }) => kind === 'output_tokens')) this.#watchForNeglect(0, 'release');
      else if (stream && pool.limitsConcurrency) this.#watchForNeglect(0, 'vacate');
    }
    if (pool === left) return;
    moveWaiters(left);
    leftLease?.release(UNSENT);
  }

  ended({ charge, outcome, status }: AttemptEvent, answer: Answer): void {
    const { failure, limits, usage } = answer;
    const streamed = this.attempt?.streaming ?? false;
    this.open = false;
    this.endedAt = now();
    this.#stopWatchdog?.();
    this.#cut = streamed && isCut(answer);
    if (!streamed) this.failure = failure;
    // A request that got no response may have reached the model all the same.
    const mayHaveRun = status === undefined && failure?.class !== 'connection_error';
    const cost = mayHaveRun ? this.#charge : { ...UNSENT.charge, ...charge };
    const unanswered = status === undefined ? { class: 'error' as const } : undefined;
    this.#lease?.release({ charge: cost, limits: failure?.inBody ? [] : limits, failure: failure ?? unanswered });
    if (!failure && status !== undefined && outcome !== 'truncated') this.#call.succeeded();
    if (usage) this.pool.noteUsage(usage);
    if (usage?.input) calibrateFrom(this.request, usage.input);
    this.onEnd?.();
  }

  /** The client has given its response or error. If no transport saw a request end or begin to answer, none will. */
  close(): void {
    const unseen = this.open && (!this.attempt || this.attempt.done);
    this.open = false;
    if (!unseen) return;
    this.#call.recorder.flush();
    this.#lease?.release();
  }

  streamError(cause?: unknown): Error | undefined {
    if (!this.#cut || !this.#call.rules.streamErrors) return undefined;
    if (this.#streamError) return this.#streamError;
    const { recorder } = this.#call;
    recorder.protection('stream_error', this.pool, this.request);
    recorder.flush();
    this.#streamError = new TruncatedStreamError({ ...recorder.place, pool: this.pool.label, cause });
    this.attempt?.call?.link(this.#streamError);
    return this.#streamError;
  }

  #watchForNeglect(chunks: number, then: 'release' | 'vacate'): void {
    const check = () => {
      const { attempt } = this;
      if (attempt && (attempt.chunks > chunks || attempt.body?.waiting())) this.#watchForNeglect(attempt.chunks, then);
      else this.#lease?.[then]();
    };
    this.#stopWatchdog = systemClock.after(NEGLECT_MS, check, true);
  }
}
