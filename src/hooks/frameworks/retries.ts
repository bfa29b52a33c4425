import type { Call } from '../../tracking/call.js';
import { ClientCall, type ClientCallOptions, settle } from '../../tracking/client-call.js';
import type { Context } from '../../tracking/context.js';

export type LoopOptions = ClientCallOptions & { framework: true };

/** A framework's retry loop of which we see each try, but not the loop itself. */
export class Retries {
  readonly #maxRetries: number;
  readonly #options: LoopOptions;
  #client: ClientCall | undefined;
  #tries = 0;

  constructor(maxRetries: number, options: LoopOptions) {
    this.#maxRetries = maxRetries;
    this.#options = options;
  }

  /** The latest call, open or not. */
  get call(): Call | undefined {
    return this.#client?.call;
  }

  /** A try begins: of the open call, or of a new one. Gives the context to make it in. */
  begin(): Context {
    if (!this.#client || this.#client.settled) {
      this.#client = new ClientCall(this.#options);
      this.#tries = 0;
    }
    this.#tries++;
    return { scope: this.#client.scope, client: this.#client };
  }

  failed(error: unknown, mayRetry = true): void {
    if (!mayRetry || this.#tries > this.#maxRetries) this.end(error);
  }

  /** No more tries will come: the last one was answered, or the loop has given up with `error`. */
  end(error?: unknown): void {
    if (this.#client && !this.#client.settled) settle(this.#client, error);
  }
}
