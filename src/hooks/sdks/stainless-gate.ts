// Under protection the gate stands just outside `fetchWithTimeout`, where the request is whole and no timer has begun.
import { contextStorage } from '../../tracking/context.js';
import type { Gate } from '../../tracking/gate.js';
import { patch } from '../patch.js';

type Method<Args extends unknown[], Result> = (this: Client, ...args: Args) => Promise<Result>;

interface Client {
  maxRetries?: number;
  buildRequest?(options: { maxRetries?: number }, ...rest: unknown[]): unknown;
  fetchWithTimeout: Method<[url: string, init: RequestInit | undefined, ms: number, timer: AbortController], Response>;
  retryRequest?: Method<unknown[], unknown>;
  readResponseError?: Method<unknown[], unknown>;
}

const currentClient = () => contextStorage.getStore()?.client;

export function gateStainlessClient(target: object, gate: Gate): void {
  const prototype = target as Required<Client>;
  const wrap: typeof patch = (object, name, wrapper) => (object[name] ? patch(object, name, wrapper) : () => {});

  wrap(
    prototype,
    'buildRequest',
    (original) =>
      function (this: Client, ...args) {
        const client = currentClient();
        if (client) client.options.noRetries = (args[0]?.maxRetries ?? this.maxRetries) === 0;
        return original.apply(this, args);
      },
  );
  wrap(
    prototype,
    'fetchWithTimeout',
    (original) =>
      function (url, init, ...rest) {
        const client = currentClient();
        if (client?.options.retriesBody) client.options.signal = init?.signal;
        return gate.fetch((sentUrl, sentInit) => original.call(this, sentUrl as string, sentInit, ...rest), rest[1])(
          url,
          init,
        );
      },
  );
  // The client takes a refusal for a broken connection, and would sleep and try again.
  wrap(
    prototype,
    'retryRequest',
    (original) =>
      function (...args) {
        const verdict = currentClient()?.verdict;
        return verdict ? Promise.reject(verdict()) : original.apply(this, args);
      },
  );

  // openai times the reading of an error's body from before the gate.
  wrap(
    prototype,
    'readResponseError',
    (original) =>
      function (...args) {
        if (typeof args[4] === 'number' && currentClient()?.admittedAt) args[4] = performance.now();
        return original.apply(this, args);
      },
  );
}
