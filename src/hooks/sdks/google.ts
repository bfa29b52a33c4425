import { ClientCall, type ClientCallOptions } from '../../tracking/client-call.js';
import { gate } from '../../tracking/gate.js';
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
  bindings: ['ApiClient', 'ClientSDK', 'throwErrorIfNotOK'],
  apply({ ApiClient, ClientSDK, throwErrorIfNotOK }) {
    patchSpeakeasyClient(ClientSDK);
    const prototype = prototypeWith<Client>(ApiClient, 'apiCall');
    if (!prototype) return false;
    const throwFor = throwErrorIfNotOK as ClientCallOptions['throwFor'];
    patch(
      prototype,
      'apiCall',
      (original) =>
        function (this: Client, ...args) {
          const [, init, , timeoutMs, signal, fetch] = args;
          const client = new ClientCall({ signal: signal ?? init?.signal, streamTimeoutMs: timeoutMs, throwFor });
          if (fetch) args[5] = watchedCustomFetch(fetch, client);
          if (gate && args[5]) args[5] = gate.fetch(args[5]);
          return client.run(() => original.apply(this, args));
        },
    );
    return true;
  },
};
