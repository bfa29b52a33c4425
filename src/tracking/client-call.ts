import { guarded } from '../platform/guard.js';
import type { Json } from '../providers/json/values.js';
import type { Call } from './call.js';
import { contextStorage, currentScope } from './context.js';
import type { Scope } from './scope.js';

export interface ClientCallOptions {
  /** The caller's own signal, as opposed to the one that the library makes for its timer. */
  signal?: AbortSignal | null;
  /** A framework's retry loop: the SDK calls made within it are attempts of one call. */
  framework?: boolean;
  /** The library hides a `break` from the response, so a stream that is left is no sign of neglect. */
  hidesCancel?: boolean;
  /** The library may try again after it has settled, when the body of a 200 fails. */
  retriesBody?: boolean;
  /** The library's timer can be told from an abort without knowing the caller's signal. */
  abortsWithReason?: boolean;
  /** The app has told the library not to retry. */
  noRetries?: boolean;
  /** The library leaves its timer running if `fetch` rejects, so its hook throws the verdict, and not the gate. */
  leaksTimer?: boolean;
  /** Throws the library's own error for a failed response. */
  throwFor?: (response: Response) => Promise<unknown>;
  /** When the library gives up on a stream, with an abort that looks like the caller's: in all, and between chunks. */
  streamTimeoutMs?: number | null;
  idleTimeoutMs?: number | null;
}

const byTicket = new WeakMap<object, ClientCall>();

/** One run of a library's retry loop. It says which requests are attempts of one call, and when no more will come. */
export class ClientCall {
  readonly options: ClientCallOptions;
  readonly scope: Scope | undefined;
  /** The loop that owns the call: the framework's nearest around this one, or else this one. */
  readonly owner: ClientCall;
  settled = false;
  call: Call | undefined;
  /** How many requests a transport has seen for it. */
  requests = 0;
  /** When protection last let a request go, by `Date.now()`. */
  admittedAt: number | undefined;
  /** Protection has given the call up. This makes the error to throw in place of the library's. */
  verdict: ((cause?: unknown) => Error) | undefined;

  /** A body that the library has just built, and the object that it made it from. */
  built: { body: string; source: Json } | undefined;
  #ticket: object | undefined;

  constructor(options: ClientCallOptions) {
    const context = contextStorage.getStore();
    const outer = options.framework ? undefined : context?.client?.owner;
    this.options = options;
    this.scope = currentScope(context);
    this.owner = outer?.options.framework && !outer.settled && outer.scope === this.scope ? outer : this;
  }

  /** The signal of the caller that has aborted, if one has. */
  get abortedSignal(): AbortSignal | undefined {
    return [this.owner.options.signal, this.options.signal].find((signal) => signal?.aborted) ?? undefined;
  }

  /** The call that is waiting for a retry under this ticket. */
  static awaiting(ticket: object): ClientCall | undefined {
    return byTicket.get(ticket);
  }

  /** `ticket` is the library's own object for the call, which it brings along if it tries again after it has settled. */
  mayReturnWith(ticket: object): void {
    const attempt = this.call?.attempt;
    if (attempt && !attempt.done && !attempt.streaming) this.#ticket = ticket;
  }

  awaitRetry(): void {
    if (this.#ticket) byTicket.set(this.#ticket, this);
    this.#ticket = undefined;
  }

  /** The library's timers and sockets keep this in memory long after the call, by their async context. */
  callEnded(well: boolean): void {
    this.#ticket = undefined;
    if (well && this.settled && !this.options.framework) this.call = undefined;
  }

  /** What `body` was made from, if nothing has changed it since. */
  takeSource(body: unknown): Json | undefined {
    const { built } = this;
    this.built = undefined;
    return built?.body === body ? built?.source : undefined;
  }

  /** Runs the loop. `errorIn` finds a failure that the library returns instead of throwing. */
  run<T>(loop: () => Promise<T>, errorIn?: (result: T) => unknown): Promise<T> {
    this.settled = false;
    return contextStorage.run({ scope: this.scope, client: this }, loop).then(
      (result) => (settle(this, errorIn?.(result)), result),
      (thrown: unknown) => {
        const error = this.verdict?.(thrown) ?? thrown;
        settle(this, error);
        throw error;
      },
    );
  }
}

export const settle = guarded('an SDK hook', (client: ClientCall, error?: unknown) => {
  client.settled = true;
  client.built = undefined;
  client.call?.clientSettled(error);
});
