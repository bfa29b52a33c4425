import { ClientCall } from '../../tracking/client-call.js';
import { gate } from '../../tracking/gate.js';
import type { ModulePatch } from '../modules/module-patch.js';
import { patch } from '../patch.js';

interface Exports {
  requestWithRetries(...args: unknown[]): Promise<Response>;
}

export const COHERE_PATCH: ModulePatch = {
  name: 'cohere-ai',
  file: /^cohere-ai\/core\/fetcher\/requestWithRetries\.js$/,
  bindings: ['exports'],
  apply(bindings) {
    const exports = bindings.exports as Exports | undefined;
    if (typeof exports?.requestWithRetries !== 'function') return false;
    patch(exports, 'requestWithRetries', (original) => (...args) => {
      const client = new ClientCall({ abortsWithReason: true, noRetries: args[1] === 0, leaksTimer: true });
      const refused = (response: Response) => (client.verdict ? Promise.reject(client.verdict()) : response);
      return client.run(() => (gate ? original(...args).then(refused) : original(...args)));
    });
    return true;
  },
};
