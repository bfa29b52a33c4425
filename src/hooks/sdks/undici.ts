import type { ModulePatch } from '../modules/module-patch.js';
import { patch } from '../patch.js';
import { type Fetch, watchedFetch } from '../transports/fetch.js';

/** The `fetch` that apps give their clients in order to use a proxy. */
export const UNDICI_PATCH: ModulePatch = {
  name: 'undici',
  file: /^undici\/index\.js$/,
  bindings: ['module'],
  apply(bindings) {
    const { exports } = bindings.module as { exports: { fetch: Fetch } };
    if (typeof exports.fetch === 'function') patch(exports, 'fetch', (fetch) => watchedFetch(fetch, true));
    return true;
  },
};
