import { ClientCall } from '../../tracking/client-call.js';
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
    patch(
      exports,
      'requestWithRetries',
      (original) =>
        (...args) =>
          new ClientCall({ abortsWithReason: true }).run(() => original(...args)),
    );
    return true;
  },
};
