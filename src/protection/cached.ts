import { checkFunction, checkName, checkOptions, checkWhole } from '../store/arguments.js';
import type { ResultCache } from './cache/result-cache.js';

export interface CacheOptions<Args extends unknown[]> {
  /** How long a result is served. One hour by default. */
  ttlMs?: number;
  /** How long past `ttlMs` a result may still answer a call that meets a limit. Not at all by default. */
  staleMs?: number;
  /** Past either bound, the oldest entries of this name go. By default 10,000 entries and 64 MB. */
  maxEntries?: number;
  maxBytes?: number;
  /** Entries never cross from one partition, such as a tenant, to another. */
  partition?: string | number | ((...args: Args) => string | number);
  /** What makes two calls equal. By default, all of their arguments. */
  key?: (...args: Args) => unknown;
  /** Makes the cache semantic. Calls that differ in their first argument alone, or in `key`, match by this vector. */
  embed?: (...args: Args) => ArrayLike<number> | PromiseLike<ArrayLike<number>>;
  /** With `embed`: the least cosine similarity that counts as a match. */
  threshold?: number;
}

export type CachePolicy<Args extends unknown[]> = CacheOptions<Args> &
  Required<Pick<CacheOptions<Args>, 'ttlMs' | 'staleMs' | 'maxEntries' | 'maxBytes'>>;

/** Wraps a function so that a recent result of it is given again without spending quota. */
export function cached<Args extends unknown[], Result>(
  name: string,
  work: (...args: Args) => Result,
  options: NoInfer<CacheOptions<Args>> = {},
): (...args: Args) => Promise<Awaited<Result>> {
  const checkedName = checkName('The name of a cache', name);
  checkFunction('The second argument of cached', work);
  const policy = toPolicy<Args>(options);
  let cache: ResultCache<Args, Result> | undefined;
  return async (...args): Promise<Awaited<Result>> => {
    if (!cache) {
      const { ResultCache } = await import('./cache/result-cache.js');
      cache ??= new ResultCache(checkedName, work, policy);
    }
    return cache.call(args);
  };
}

function toPolicy<Args extends unknown[]>(options: CacheOptions<Args>): CachePolicy<Args> {
  const known = ['ttlMs', 'staleMs', 'maxEntries', 'maxBytes', 'partition', 'key', 'embed', 'threshold'];
  checkOptions('cached', options, known);
  const {
    ttlMs = 3_600_000,
    staleMs = 0,
    maxEntries = 10_000,
    maxBytes = 64 * 2 ** 20,
    key,
    embed,
    threshold,
  } = options;
  if (key !== undefined) checkFunction('key', key);
  if (embed !== undefined || threshold !== undefined) {
    checkFunction('embed, which threshold needs,', embed);
    if (!(typeof threshold === 'number' && threshold > 0 && threshold <= 1)) {
      throw new RangeError('embed needs a threshold above 0 and at most 1. No default is safe: see docs/caching.md.');
    }
  }
  if ('partition' in options && typeof options.partition !== 'function') checkName('partition', options.partition);
  return {
    ...options,
    ttlMs: checkWhole('ttlMs', ttlMs, 0),
    staleMs: checkWhole('staleMs', staleMs, 0),
    maxEntries: checkWhole('maxEntries', maxEntries, 1),
    maxBytes: checkWhole('maxBytes', maxBytes, 1),
  };
}
