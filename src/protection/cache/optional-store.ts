import { now } from '../../platform/clock.js';
import { reportOnce } from '../../platform/terminal.js';
import { StoreError } from '../../store/errors.js';
import { currentStore } from '../../store/open.js';
import type { CacheStore } from '../../store/store.js';

// Without a rest, a store that has stopped answering would add its timeout to every call.
const REST_MS = 5000;
let restUntil = 0;

/** Gives nothing if the store fails, since a cache must never be the reason that a call does. */
export async function tryStore<T>(use: (cache: CacheStore) => Promise<T>): Promise<T | undefined> {
  if (now() < restUntil) return undefined;
  try {
    return await use((await currentStore()).cache);
  } catch (error) {
    restUntil = now() + REST_MS;
    const why = error instanceof StoreError ? error.message : `${(error as Error).name}.`;
    reportOnce('cache store', `cached is calling through until its store works again. ${why}`);
    return undefined;
  }
}
