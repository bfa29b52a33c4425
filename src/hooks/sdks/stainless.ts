// openai, Anthropic and Groq come from one generator. Their `makeRequest` runs once for each attempt, and calls itself.
import { guarded } from '../../platform/guard.js';
import { ClientCall } from '../../tracking/client-call.js';
import { contextStorage } from '../../tracking/context.js';
import { gate } from '../../tracking/gate.js';
import { type ModulePatch, prototypeWith } from '../modules/module-patch.js';
import { patch } from '../patch.js';
import { type Fetch, isWatchedFetch } from '../transports/fetch.js';
import { watchedCustomFetch } from './custom-fetch.js';
import { gateStainlessClient } from './stainless-gate.js';

interface RequestOptions {
  streamIdleTimeout?: number | null;
}

interface Client extends RequestOptions {
  fetch: Fetch;
  makeRequest(
    options: object,
    retriesRemaining?: number | null,
    ...rest: unknown[]
  ): Promise<{ options?: RequestOptions; startTime?: number }>;
  buildBody?(request: { options?: { body?: unknown } }): { body?: unknown } | undefined;
  fetchWithTimeout(url: unknown, init?: RequestInit, ...rest: unknown[]): Promise<Response>;
}

/** Whether it can be read again with the same result, and without running the app's code. */
function isPlain(request: unknown): request is object {
  if (typeof request !== 'object' || request?.constructor !== Object || 'toJSON' in request) return false;
  return !Object.keys(request).some((key) => Object.getOwnPropertyDescriptor(request, key)?.get);
}

const noteBody = guarded('an SDK hook', (request: unknown, body: unknown) => {
  const client = contextStorage.getStore()?.client;
  // A copy, since the app may change its object for the next call while this one is on its way out.
  if (client && typeof body === 'string' && isPlain(request)) client.built = { body, source: { ...request } };
});

function patchClient(prototype: Client): void {
  patch(
    prototype,
    'makeRequest',
    (original) =>
      function (this: Client, ...args) {
        const [options, retriesRemaining] = args;
        const earlier =
          retriesRemaining == null ? undefined : (ClientCall.awaiting(options) ?? contextStorage.getStore()?.client);
        const retried = earlier?.options.retriesBody ? earlier : undefined;
        if (retried && !retried.settled) return original.apply(this, args);
        const client = retried ?? new ClientCall({ retriesBody: true });
        return client.run(
          () => original.apply(this, args),
          (response) => {
            if (!response?.options) return;
            // The time allowed for the body is counted from here, and must leave out a wait at the gate.
            if (client.admittedAt && response.startTime) response.startTime = client.admittedAt;
            // A retry after the body of a 200 has failed comes from outside this async context.
            client.mayReturnWith(response.options);
            const { streamIdleTimeout = this.streamIdleTimeout } = response.options;
            client.options.idleTimeoutMs = streamIdleTimeout;
          },
        );
      },
  );

  patch(
    prototype,
    'fetchWithTimeout',
    (original) =>
      function (this: Client, ...args) {
        const client = contextStorage.getStore()?.client;
        const { fetch } = this;
        if (client?.options.retriesBody) client.options.signal = args[1]?.signal;
        if (!client || isWatchedFetch(fetch) || !Reflect.set(this, 'fetch', watchedCustomFetch(fetch, client))) {
          return original.apply(this, args);
        }
        // The method takes its `fetch` before it first awaits, so the app never sees ours on its client.
        try {
          return original.apply(this, args);
        } finally {
          this.fetch = fetch;
        }
      },
  );
  if (prototype.buildBody) {
    patch(
      prototype as Required<Client>,
      'buildBody',
      (original) =>
        function (this: Client, ...args) {
          const built = original.apply(this, args);
          noteBody(args[0]?.options?.body, built?.body);
          return built;
        },
    );
  }
  if (gate) gateStainlessClient(prototype, gate);
}

function stainless(name: string, file: RegExp, className: string): ModulePatch {
  return {
    name,
    file,
    // Older releases keep the methods in `APIClient`, in core.js.
    bindings: [className, 'APIClient'],
    apply(bindings) {
      const prototype = prototypeWith<Client>(
        bindings[className] ?? bindings.APIClient,
        'makeRequest',
        'fetchWithTimeout',
      );
      if (prototype) patchClient(prototype);
      return !!prototype;
    },
  };
}

export const STAINLESS_PATCHES = [
  stainless('openai', /^openai(-?v?\d+)?\/(client|core)\.m?js$/, 'OpenAI'),
  stainless('@anthropic-ai/sdk', /^@anthropic-ai\/sdk\/(client|core)\.m?js$/, 'BaseAnthropic'),
  stainless('groq-sdk', /^groq-sdk\/(client|core)\.m?js$/, 'Groq'),
];
