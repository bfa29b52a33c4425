import type { Call } from '../../tracking/call.js';
import { ClientCall, type ClientCallOptions, settle } from '../../tracking/client-call.js';

/** A framework's retry loop of which we see each try, but not the loop itself. */
export class Retries {
  readonly #maxRetries: number;
  readonly #options: ClientCallOptions;
  #client: ClientCall | undefined;
  #tries = 0;

  constructor(maxRetries: number, options?: ClientCallOptions) {
    this.#maxRetries = maxRetries;
    this.#options = { ...options, framework: true };
  }

  /** The latest call, open or not. */
  get call(): Call | undefined {
    return this.#client?.call;
  }

  /** A try begins: of the open call, or of a new one. */
  begin(): ClientCall {
    if (!this.#client || this.#client.settled) {
      this.#client = new ClientCall(this.#options);
      this.#tries = 0;
    }
    this.#tries++;
    return this.#client;
  }

  failed(error: unknown, mayRetry = true): void {
    if (!mayRetry || this.#tries > this.#maxRetries) this.end(error);
  }

  /** No more tries will come: the last one was answered, or the loop has given up with `error`. */
  end(error?: unknown): void {
    if (this.#client && !this.#client.settled) settle(this.#client, error);
  }
}
