import type { AttemptEvent, CallEvent, CallInfo } from '../events/events.js';
import { type Failure, isLimit, type Outcome } from '../events/outcomes.js';
import { now } from '../platform/clock.js';
import { readClient } from '../providers/clients.js';
import type { Answer, RequestFacts } from '../providers/types.js';
import type { Attempt } from './attempt.js';
import type { ClientCall } from './client-call.js';
import { linkError, noteRefusal } from './error-links.js';
import { listener, nextId } from './ledger.js';
import type { Scope, Undecided } from './scope.js';
import { isAbort, isTimeout, statusOf } from './thrown.js';
import { isTroubled, type Trouble } from './troubles.js';
import { mayBeRetried, nextRetryKey, patienceMs, waitingCalls } from './waiting-calls.js';

// An app that polls with one failing request must not look like a single call without end.
const MAX_INFERRED_ATTEMPTS = 20;

export const openCalls = new Set<Call>();

/** What the app asked for once: its attempts, and the judgement of when no more will come. */
export class Call implements Undecided {
  readonly info: CallInfo;
  readonly scope: Scope | undefined;
  /** The latest attempt. */
  attempt: Attempt;
  /** Between attempts, with no library to say more: the awake time left before we take it that none will come. */
  patienceMs: number | undefined;
  event: CallEvent | undefined;
  trouble: Trouble | undefined;
  readonly #owner: ClientCall | undefined;
  #previous: Attempt | undefined;
  #last: { event: AttemptEvent; answer: Answer } | undefined;
  #limited: CallEvent['limited'];
  /** The latest attempt has failed, and may be followed by another. */
  #undecided = false;
  #waitingKey: string | undefined;

  constructor(attempt: Attempt, request: RequestFacts) {
    const { route, scope, startedAt, outer } = attempt;
    const { operation, provider, host, port } = route;
    const { stream, maxTokens } = request;
    const model = attempt.passage?.askedModel ?? request.model;
    const place = scope?.place ?? {};
    this.info = { id: nextId(), startedAt, place, outer, operation, provider, model, host, port, stream, maxTokens };
    if (attempt.passage) this.info.askedAt = attempt.passage.askedAt;
    this.scope = scope;
    this.attempt = attempt;
    attempt.number = 1;
    this.#owner = attempt.client?.owner;
    if (attempt.client) attempt.client.owner.call = attempt.client.call = this;
    openCalls.add(this);
  }

  /** Takes on another attempt, if the last one failed. */
  retry(attempt: Attempt): boolean {
    if (!this.#undecided) return false;
    this.#decided();
    this.#previous?.end('unread');
    const previous = (this.#previous = this.attempt);
    this.attempt = attempt;
    attempt.number = previous.number + 1;
    if (attempt.client) attempt.client.call = this;
    // Only a library's own word makes it safe to read a body that was left alone: an app might still want it.
    if (attempt.client || readClient(attempt.headers).retriesByItself) previous.body?.salvage?.();
    return true;
  }

  /** Forgets the latest attempt, which was redirected. */
  withdraw(): void {
    if (!this.#previous) return void openCalls.delete(this);
    this.#previous.end('unread');
    this.attempt = this.#previous;
    this.#previous = undefined;
    this.#awaitRetry();
    if (!this.#owner && this.#last) this.patienceMs = patienceMs(this.#last.event);
  }

  responded(attempt: Attempt): void {
    const { model, startedAt } = this.info;
    if (!attempt.refused) return this.scope?.answered({ model, startedAt, matches: (other) => attempt.matches(other) });
    noteRefusal(this);
    this.#awaitRetry();
  }

  attemptEnded(attempt: Attempt, event: AttemptEvent, answer: Answer): void {
    listener.event(event);
    // An earlier attempt ends late if its error body was left unread.
    if (event.number >= (this.#last?.event.number ?? 0)) this.#last = { event, answer };
    if (event.failure) this.scope?.attemptFailed(event.failure);
    if (event.failure && isLimit(event.outcome)) this.#noteLimit(event.failure);
    if (attempt !== this.attempt) return;

    const owner = this.#owner;
    const { outcome, failure } = event;
    if (attempt.streaming || !(failure || outcome === 'cancelled')) return this.end();
    if (owner && !owner.settled) return this.#awaitRetry();
    const mayRetry = owner
      ? owner.options.retriesBody && !attempt.refused && (outcome === 'timeout' || outcome === 'connection_error')
      : attempt.number < MAX_INFERRED_ATTEMPTS && mayBeRetried(attempt, event, readClient(attempt.headers));
    if (!mayRetry) return this.end();
    this.#awaitRetry();
    this.patienceMs = patienceMs(event);
  }

  /** Remembers that `error` came from this call. */
  link(error: unknown): void {
    linkError(error, this);
  }

  /** The library has stopped trying, perhaps by throwing `error`. */
  clientSettled(error: unknown): void {
    this.link(error);
    // A framework around the SDK may yet try again.
    if (this.event || !this.#owner?.settled) return;
    // Without an error, the response has gone to the caller, who is about to read it.
    if (error === undefined) return this.attempt.done ? this.end() : undefined;
    if (!this.attempt.refused) this.attempt.failed(error);
    this.giveUp(error);
  }

  callerMovedOn(error: unknown): void {
    const stillTrying = this.#owner
      ? !this.#owner.settled && !this.attempt.client?.abortedSignal
      : this.attempt.discarded && error === undefined;
    if (!stillTrying) this.giveUp(error);
  }

  /** No more attempts will come. `error` is what the caller was given, where we know. */
  giveUp(error?: unknown): void {
    if (!this.#undecided) return;
    const { attempt } = this;
    const callerSignal = attempt.client?.abortedSignal;
    const explained = statusOf(error) !== undefined;
    const timedOut = !explained && isTimeout(callerSignal ? callerSignal.reason : error);
    // An SDK that meant to try again, and never did, was stopped while it waited.
    const stopped = !explained && (!!callerSignal || isAbort(error) || (attempt.discarded && !this.#owner));
    const ownTimer = attempt.done && this.#last?.event.outcome === 'timeout';
    if (timedOut && !ownTimer) this.end('timeout', { class: 'timeout' }, error === undefined ? undefined : now());
    else if (stopped && !ownTimer) this.end('cancelled', undefined, error === undefined ? undefined : now());
    else this.end();
  }

  /** Ends a call that protection was holding back, for `limit` if for any. It may have made no attempt. */
  endHeld(pool: string, outcome: Outcome, failure: Failure | undefined, limit: Failure | undefined): void {
    const at = now();
    const unsent = {
      type: 'attempt',
      call: this.info,
      number: 0,
      pool,
      startedAt: at,
      endedAt: at,
      charge: {},
    } as const;
    this.#last ??= { event: { ...unsent, outcome }, answer: { outcome } };
    if (limit && !this.#limited) this.#noteLimit(limit);
    this.end(outcome, failure, at);
  }

  /** Ends the call, once: as its last attempt did, unless told otherwise. */
  end(outcome?: Outcome, failure?: Failure, at?: number): void {
    if (!openCalls.delete(this)) return;
    const { attempt, info, scope } = this;
    this.#previous?.end('unread');
    attempt.end('unread');
    this.#decided();
    if (!this.#last) return;

    const { event: last, answer } = this.#last;
    const retried = attempt.number > 1;
    const scopeResult = scope?.named?.result;
    const leftBehind = scope?.named?.leftBehind(info.askedAt ?? info.startedAt);
    const scopeThrew = scopeResult === 'error' || scopeResult === 'cancelled';
    const event: CallEvent = {
      type: 'call',
      call: info,
      pool: last.pool,
      endedAt: at ?? last.endedAt,
      outcome: outcome ?? last.outcome,
      failure: outcome ? failure : last.failure,
      status: last.status,
      attempts: attempt.number,
      retryMs: retried ? attempt.startedAt - info.startedAt : undefined,
      limited: this.#limited,
      inferred: (retried && !this.#owner && readClient(attempt.headers).invocationId === undefined) || undefined,
      hiddenRetries: (retried && (!!this.#owner || readClient(attempt.headers).retriesByItself)) || undefined,
      // When a scope throws or is aborted, and takes the process down, the calls that it leaves are no news.
      outlived: (leftBehind && !(scopeThrew && (outcome ?? last.outcome) === 'interrupted')) || undefined,
      firstChunkMs: attempt.streaming && attempt.firstChunkAt ? attempt.firstChunkAt - info.startedAt : undefined,
      responseId: answer.responseId,
      responseModel: answer.responseModel,
      finishReasons: answer.finishReasons,
      reasoningOnly: answer.reasoningOnly,
      usage: last.usage,
      estimated: last.estimated,
    };
    this.event = event;
    listener.event(event);

    attempt.client?.callEnded(event.outcome === 'ok');
    if (!isTroubled(event)) return event.outcome === 'ok' ? scope?.progressed() : undefined;
    if (event.outlived && !info.stream) return;
    this.trouble = { call: event, fingerprint: scope && attempt.fingerprint() };
    scope?.addTrouble(this.trouble);
  }

  /** A rate limit explains more than an overload, so an overload never displaces one. */
  #noteLimit(failure: Failure): void {
    const earlier = this.#limited;
    const overloaded = failure.class === 'overloaded';
    if (earlier && overloaded === (earlier.last.class === 'overloaded'))
      this.#limited = { count: earlier.count + 1, last: failure };
    else if (!earlier || !overloaded) this.#limited = { count: 1, last: failure };
  }

  #awaitRetry(): void {
    if (this.#undecided || !openCalls.has(this)) return;
    this.#undecided = true;
    this.attempt.client?.awaitRetry();
    if (this.scope) (this.scope.undecided ??= new Set()).add(this);
    if (this.#owner) return;
    this.#waitingKey = nextRetryKey(this.attempt, readClient(this.attempt.headers));
    waitingCalls.add(this.#waitingKey, this);
  }

  #decided(): void {
    this.#undecided = false;
    this.patienceMs = undefined;
    this.scope?.undecided?.delete(this);
    if (this.#waitingKey !== undefined) waitingCalls.delete(this.#waitingKey, this);
    this.#waitingKey = undefined;
  }
}
