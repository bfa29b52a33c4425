// The one loop that every protected request goes through. It makes all the retries that it can, and whoever retries
// above it comes back in as the same call, so retries never multiply.
import { readClient } from '../providers/clients.js';
import { ClientCall } from '../tracking/client-call.js';
import { contextStorage } from '../tracking/context.js';
import { listener } from '../tracking/ledger.js';
import { ExpectedReturns } from './expected-returns.js';
import { GuardedCall } from './guarded-call.js';
import type { ModelRequest } from './model-request.js';
import type { AdmittedPassage } from './passage.js';
import type { Pools } from './pools.js';
import { isRetryable } from './retry-policy.js';
import { systemClock } from './system-clock.js';
import type { Signal } from './waiting.js';

/** How one client or transport sends a request, whose result is a `T`. */
export interface Channel<T> {
  signal: Signal;
  send(request: ModelRequest): Promise<T>;
  /** False once the client's own timer or connection is spent. */
  canResend?(): boolean;
  /** True for a good result. A client's own `fetch` can give one after a refusal, by retrying or failing over. */
  isAnswer?(result: T): boolean;
  /** Lets tracking see an error's body, and leaves it for the client. What it gives stops the reading. */
  showError?(result: T): (() => void) | undefined;
  /** Lets go of a result that the client will not get. */
  discard?(result: T): void;
  /** The last word on a result: `final` if nobody should retry it. It may throw the call's verdict instead. */
  deliver(result: T, passage: AdmittedPassage, final: Final | undefined): T | Promise<T>;
}

export interface Final {
  verdict: GuardedCall['verdict'];
  client: ClientCall;
}

const ERROR_BODY_MS = 2000;
const LANGCHAIN = /langchain/i;

/** Whether a request made now is still to pass the gate. */
export function isUnadmitted(): boolean {
  return !contextStorage.getStore()?.passage?.open;
}

/** Says whether the error's body came in time. */
function errorRead(passage: AdmittedPassage): Promise<boolean> {
  return new Promise((resolve) => {
    const cancel = systemClock.after(ERROR_BODY_MS, () => (resolve(false), passage.attempt?.end('unread')));
    passage.onEnd = () => (cancel(), resolve(true));
  });
}

export class Guard {
  readonly #pools: Pools;
  /** Calls that their library may send again, by its loop or, where no hook shows us that, by their likeness. */
  readonly #byClient = new WeakMap<ClientCall, GuardedCall>();
  readonly #byLikeness = new ExpectedReturns<GuardedCall>(systemClock);

  constructor(pools: Pools) {
    this.#pools = pools;
  }

  async pass<T>(request: ModelRequest, channel: Channel<T>): Promise<T> {
    if (!listener.begin('request')) return channel.send(request);
    const current = contextStorage.getStore()?.client;
    const hooked = current && !current.settled ? current : undefined;
    const client = hooked ?? new ClientCall({ signal: channel.signal, abortsWithReason: true });
    const call = this.#returning(request, client, !!hooked) ?? new GuardedCall(request, client.scope, this.#pools);
    this.#byClient.set(client.owner, call);
    client.verdict = undefined;
    const loop = () => this.#loop(call, client, channel);
    try {
      return await (hooked ? loop() : client.run(loop));
    } catch (error) {
      if (call.verdict) client.verdict = call.verdict;
      // AWS takes a caller's timeout for a reason to try again.
      else if (hooked?.abortedSignal) call.verdict = () => error as Error;
      throw error;
    } finally {
      if (!hooked && (call.verdict || call.passage?.failure?.status === 429)) this.#expectBack(call, client);
    }
  }

  #returning(request: ModelRequest, client: ClientCall, hooked: boolean): GuardedCall | undefined {
    const call = this.#byClient.get(client.owner);
    if (hasFailed(call) && isSame(call.original, request)) return call;
    if (hooked || this.#byLikeness.empty) return undefined;
    if (readClient(request.headers).retryCount) return this.#byLikeness.find(likeness(request, client));
    // LangChain does not count its retries, so an equal request is all there is to go by.
    const alike = isLangChain(request) ? this.#byLikeness.guess(likeness(request, client)) : undefined;
    return hasFailed(alike) ? alike : undefined;
  }

  #expectBack(call: GuardedCall, client: ClientCall): void {
    if (!readClient(call.original.headers).retriesByItself) return;
    this.#byLikeness.expect(likeness(call.original, client), call);
  }

  async #loop<T>(call: GuardedCall, client: ClientCall, channel: Channel<T>): Promise<T> {
    // A client that is told not to retry leaves that to whoever is above it. Where that is a framework, we do it instead.
    const { retryCount, lastAttempt } = readClient(call.original.headers);
    const noRetries = client.options.noRetries || (retryCount === 0 && lastAttempt);
    const mayRetry = !noRetries || client.owner !== client || isLangChain(call.original);
    if (call.rules.retries) judgeReturn(call);
    for (;;) {
      const passage = await call.admit(channel.signal);
      const context = { scope: client.scope, client, passage };
      client.admittedAt = Date.now();
      let result: T;
      try {
        result = await contextStorage.run(context, () => channel.send(passage.request));
      } catch (error) {
        passage.attempt?.failed(error);
        passage.close();
        const { failure } = passage;
        if (!failure || channel.signal?.aborted || channel.canResend?.() === false) throw error;
        if (call.goesOnAfter(passage, failure, mayRetry)) continue;
        // AWS retries whatever is called throttling, a daily quota included.
        if (call.rules.retries && !isRetryable(failure)) call.verdict = () => error as Error;
        throw call.verdict?.(error) ?? error;
      }
      passage.close();
      if (!passage.attempt?.refused || channel.isAnswer?.(result)) return channel.deliver(result, passage, undefined);

      if (passage.endedAt === undefined) {
        const read = errorRead(passage);
        const stopReading = channel.showError?.(result);
        // A body that never ends would hold its connection, and so the process, for as long as we read it.
        if (!(await read)) stopReading?.();
      }
      const { failure } = passage;
      const wanted = mayRetry && passage.allowsRetry;
      if (!failure || channel.canResend?.() === false || !call.goesOnAfter(passage, failure, wanted)) {
        return channel.deliver(result, passage, call.rules.retries ? { verdict: call.verdict, client } : undefined);
      }
      channel.discard?.(result);
    }
  }
}

/** A library above us is trying a call again. That counts against the budget like a retry of our own. */
function judgeReturn(call: GuardedCall): void {
  const { passage } = call;
  if (call.verdict) throw call.verdict();
  // A client may send a refused request again with fresh credentials.
  if (!passage?.failure || passage.failure.status === 401) return;
  if (call.goesOnAfter(passage, passage.failure, true)) return;
  const { pool, failure } = passage;
  throw (call.verdict ?? call.giveUp('not_retryable', pool, failure, failure.retryAfterMs ?? 0))();
}

function hasFailed(call: GuardedCall | undefined): call is GuardedCall {
  return !!(call?.verdict || call?.passage?.failure);
}

function isSame(a: ModelRequest, b: ModelRequest): boolean {
  return a.url === b.url && a.text === b.text;
}

function isLangChain(request: ModelRequest): boolean {
  return LANGCHAIN.test(request.headers.get('user-agent') ?? '');
}

function likeness({ url, headers, body, credential }: ModelRequest, client: ClientCall): string {
  const { hash } = process.getBuiltinModule('node:crypto');
  return readClient(headers).invocationId ?? `${client.scope?.id} ${credential} ${url} ${hash('sha256', body ?? '')}`;
}
