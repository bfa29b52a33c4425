import { ClientCall } from '../../tracking/client-call.js';
import { type ModulePatch, prototypeWith } from '../modules/module-patch.js';
import { patch } from '../patch.js';
import type { Fetch } from '../transports/fetch.js';
import { watchedCustomFetch } from './custom-fetch.js';
import { patchSpeakeasyClient } from './speakeasy.js';

interface Client {
  /** Runs once for a call. Earlier releases take the first two arguments alone, with the signal in `init`. */
  apiCall(
    url: string,
    init: RequestInit,
    retry?: unknown,
    timeoutMs?: number,
    signal?: AbortSignal,
    fetch?: Fetch,
  ): Promise<Response>;
}

export const GOOGLE_PATCH: ModulePatch = {
  name: '@google/genai',
  file: /^@google\/genai\/dist\/(node\/)?index\.[cm]js$/,
  bindings: ['ApiClient', 'ClientSDK'],
  apply({ ApiClient, ClientSDK }) {
    patchSpeakeasyClient(ClientSDK);
    const prototype = prototypeWith<Client>(ApiClient, 'apiCall');
    if (!prototype) return false;
    patch(
      prototype,
      'apiCall',
      (original) =>
        function (this: Client, ...args) {
          const [, init, , timeoutMs, signal, fetch] = args;
          const client = new ClientCall({ signal: signal ?? init?.signal, streamTimeoutMs: timeoutMs });
          if (fetch) args[5] = watchedCustomFetch(fetch, client);
          return client.run(() => original.apply(this, args));
        },
    );
    return true;
  },
};
