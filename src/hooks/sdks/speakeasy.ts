// Mistral's client and Google's for Interactions come from one generator. `_do` runs once for a call, and returns its error.
import { ClientCall } from '../../tracking/client-call.js';
import { type ModulePatch, prototypeWith } from '../modules/module-patch.js';
import { patch } from '../patch.js';

interface Client {
  _do(request: Request, ...rest: unknown[]): Promise<{ error?: unknown }>;
}

export function patchSpeakeasyClient(clientClass: unknown): boolean {
  const prototype = prototypeWith<Client>(clientClass, '_do');
  if (!prototype) return false;
  patch(
    prototype,
    '_do',
    (original) =>
      function (this: Client, ...args) {
        const client = new ClientCall({ signal: args[0]?.signal });
        return client.run(
          () => original.apply(this, args),
          (result) => (client.verdict && result?.error ? (result.error = client.verdict(result.error)) : result?.error),
        );
      },
  );
  return true;
}

export const MISTRAL_PATCH: ModulePatch = {
  name: '@mistralai/mistralai',
  file: /^@mistralai\/mistralai\/(esm\/)?lib\/sdks\.js$/,
  bindings: ['ClientSDK'],
  apply: ({ ClientSDK }) => patchSpeakeasyClient(ClientSDK),
};
