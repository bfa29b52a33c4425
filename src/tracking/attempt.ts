import type { AttemptEvent } from '../events/events.js';
import { now } from '../platform/clock.js';
import { chargeOf } from '../providers/charges.js';
import { dropEchoedKey } from '../providers/keys.js';
import { poolOf } from '../providers/pools.js';
import { readRequest } from '../providers/requests.js';
import { readResponse } from '../providers/responses.js';
import type { Answer, HeaderSource, RequestFacts, ResponseReader, Route } from '../providers/types.js';
import { currentSettings } from '../settings/current.js';
import type { Vigil } from './body-check.js';
import type { Call } from './call.js';
import type { ClientCall } from './client-call.js';
import { contextStorage, currentScope } from './context.js';
import { conclude, type Ending } from './endings.js';
import { type Passage, shadow } from './gate.js';
import { callFor } from './joining.js';
import { outerSpan } from './outer-span.js';
import type { Scope } from './scope.js';
import { isAbort, isTimeout, networkFailure } from './thrown.js';

export type RequestBody = string | Uint8Array | undefined;

/** A transport's hold on a response body. */
export interface BodyHandle {
  /** We see bytes as the app reads them, not as they arrive. */
  readonly onDemand?: boolean;
  /** For a compressed body, which is read only at its end: gives its bytes, unless they cannot be had. */
  inflate?(): Uint8Array | undefined;
  /** Whether the app is waiting for more bytes right now. */
  waiting(): boolean;
  /** Whether the app has begun to read it. */
  touched(): boolean;
  /** Whether the app has begun to read it by a means that shows us nothing. */
  readUnseen?(): boolean;
  /** Whether nobody can read it any more. From the first time that this is asked, our hold on it is weak. */
  collected?(): boolean;
  /** Reads an error body that its library has thrown away. */
  salvage?(): void;
  /** The attempt has ended well. A body lingers in memory after its end, and must not keep the attempt there. */
  letGo?(): void;
}

// A library's timer may fire a little before our own clock says that it is due.
export const TIMER_SLACK = 0.9;

/** One HTTP request to a model API. A transport tells it what happens; once it has ended, it ignores the rest. */
export class Attempt {
  readonly route: Route;
  readonly url: string;
  readonly headers: HeaderSource;
  readonly startedAt = now();
  readonly client: ClientCall | undefined;
  readonly scope: Scope | undefined;
  readonly outer = outerSpan();
  request: RequestFacts | undefined;
  /** Absent until the request is sent, and for one that proves not to be for a model. */
  call: Call | undefined;
  number = 0;
  status: number | undefined;
  reader: ResponseReader | undefined;
  body: BodyHandle | undefined;
  firstChunkAt: number | undefined;
  /** The last time that the body is known to have moved. */
  activeAt = 0;
  chunks = 0;
  /** The reader let go of the body without cancelling it, as some SDKs do on `break`. */
  released = false;
  /** The library threw the error body away, which it does only when it means to try again. */
  discarded = false;
  /** What the sweep has seen of the body. */
  vigil: Vigil | undefined;
  done = false;
  passage: Passage | undefined;
  #signal: AbortSignal | WeakRef<AbortSignal> | null | undefined;
  #requestBody: RequestBody;
  #fingerprint: string | undefined;
  #responseHeaders: HeaderSource | undefined;

  constructor(route: Route, url: string, headers: HeaderSource, signal?: AbortSignal | null) {
    const context = contextStorage.getStore();
    this.route = route;
    this.url = url;
    this.headers = headers;
    this.#signal = signal;
    this.client = context?.client;
    this.scope = this.client ? this.client.scope : currentScope(context);
    if (this.client) this.client.requests++;
    // That `fetch` is built on this transport, which has the better view.
    if (context?.fetching && context.fetching.status === undefined) context.fetching.#withdraw();
    if (context?.passage?.open) this.passage = context.passage;
  }

  /** The signal that the request was given. */
  get signal(): AbortSignal | null | undefined {
    return this.#signal instanceof WeakRef ? this.#signal.deref() : this.#signal;
  }

  /** A signal's listeners hold the body, which must be free to be collected. */
  loosenSignal(): void {
    const { signal } = this;
    this.#signal = signal && new WeakRef(signal);
  }

  get refused(): boolean {
    return (this.status ?? 0) >= 400;
  }

  get streaming(): boolean {
    return !this.refused && (this.reader?.streaming ?? false);
  }

  get pool(): ReturnType<typeof poolOf> {
    const model = this.request?.model ?? '';
    return poolOf(this.route, model, this.headers, this.#responseHeaders, currentSettings().limits);
  }

  /** Equal for equal requests. Only failures need it, so it is worked out on demand. */
  fingerprint(): string {
    const body = this.#requestBody ?? '';
    return (this.#fingerprint ??= `${body.length} ${this.url} ${process.getBuiltinModule('node:crypto').hash('sha256', body)}`);
  }

  /** Most requests differ in length, which spares the hash. */
  matches(fingerprint: string): boolean {
    return Number.parseInt(fingerprint) === this.#requestBody?.length && fingerprint === this.fingerprint();
  }

  /** The request's body is complete, or will never be seen. Only the first call counts. */
  sent(body: RequestBody): void {
    if (this.request || this.done) return;
    this.#requestBody = body;
    this.request = readRequest(this.route, body, this.headers, this.client?.takeSource(body));
    this.call = this.request && callFor(this, this.request);
    if (!this.call) this.done = true;
    else if (shadow) this.passage = shadow(this, body);
    else this.passage?.sent(this);
  }

  /** Returns whether the body is of interest. */
  responded(status: number, headers: HeaderSource): boolean {
    this.sent(undefined);
    if (this.done || !this.call || !this.request) return false;
    if (status >= 300 && status < 400) {
      // The client follows a redirect with a request of its own, which takes this one's place.
      this.#withdraw();
      return false;
    }
    this.status = status;
    this.activeAt = now();
    this.#responseHeaders = headers;
    this.reader = readResponse(this.route, this.request, status, headers, this.activeAt);
    this.call.responded(this);
    this.passage?.responded(status, headers);
    return true;
  }

  #withdraw(): void {
    if (this.done) return;
    this.done = true;
    this.call?.withdraw();
    this.#requestBody = this.call = undefined;
  }

  data(bytes: Uint8Array): void {
    if (this.done) return;
    this.alive();
    this.reader?.push(bytes);
  }

  /** Bytes have come, though they may not be readable yet. */
  alive(): void {
    if (this.chunks++ === 0) this.firstChunkAt = now();
  }

  /** The request or its body failed with `error`. */
  failed(error: unknown): void {
    if (this.signal?.aborted || isAbort(error)) this.stopped(error);
    else this.end(networkFailure(error));
    this.call?.link(error);
  }

  /** The app's side stopped the transfer, on purpose or because a timer ran out. */
  stopped(reason?: unknown, at?: number): void {
    if (!this.done) this.end(this.#timedOut(reason) ? { class: 'timeout' } : 'cancelled', at);
  }

  #timedOut(reason: unknown): boolean {
    const callerSignal = this.client?.abortedSignal;
    if (callerSignal) return isTimeout(callerSignal.reason);
    if (isTimeout(reason) || (this.signal?.aborted && isTimeout(this.signal.reason))) return true;
    const options = this.client?.options;
    if (!options || options.framework || options.abortsWithReason) return false;
    if (!this.signal?.aborted && !isAbort(reason)) return false;
    // The caller did not abort, so the library did. Only on a stream can that be anything but its timer.
    if (!this.streaming) return true;
    const { streamTimeoutMs, idleTimeoutMs } = options;
    const past = (since: number, limit?: number | null) => !!limit && now() - since >= limit * TIMER_SLACK;
    return past(this.startedAt, streamTimeoutMs) || (!!this.body?.waiting() && past(this.activeAt, idleTimeoutMs));
  }

  end(ending: Ending, at?: number): void {
    this.sent(undefined);
    const { call, request } = this;
    if (this.done || !call || !request) return;
    this.done = true;
    if (this.body?.inflate && this.chunks > 0) {
      const bytes = this.body.inflate();
      if (bytes) this.reader?.push(bytes);
      else if (ending === 'whole') ending = 'unread';
    }
    const answer = conclude(this.reader?.finish(ending === 'whole'), this.streaming, ending);
    dropEchoedKey(answer, this.url, this.headers);
    // How soon an error's body gets read is the client's affair, not the provider's latency.
    const endedAt = at ?? (this.refused ? this.activeAt : now());
    const event = this.#describe(call, request, answer, endedAt);
    // Its call may end after we have let go of the request.
    if (answer.failure && this.scope) this.fingerprint();
    call.attemptEnded(this, event, answer);
    this.passage?.ended(event, answer);
    this.request = { model: request.model, stream: request.stream };
    if (answer.outcome === 'ok') this.body?.letGo?.();
    this.#requestBody = this.reader = this.body = this.#signal = undefined;
  }

  #describe(call: Call, request: RequestFacts, answer: Answer, endedAt: number): AttemptEvent {
    const { label, configured, setting } = this.pool;
    const read = answer.limits;
    const missing = configured.filter(
      ({ kind, windowMs }) =>
        !read?.some((it) => it.kind === kind && it.windowMs === windowMs && it.limit !== undefined),
    );
    return {
      type: 'attempt',
      call: call.info,
      number: this.number,
      pool: label,
      model: request.model === call.info.model ? undefined : request.model,
      startedAt: this.startedAt,
      endedAt,
      status: this.status,
      outcome: answer.outcome,
      failure: answer.failure,
      limits: missing.length > 0 ? [...(read ?? []), ...missing] : read,
      concurrencyLimit: setting?.concurrency,
      usage: answer.usage,
      estimated: answer.estimated,
      charge: chargeOf(this.route, request, answer),
    };
  }
}
