import { StoreError } from './errors.js';
import { isRedisUrl } from './redis-connection.js';

/** A mistyped scheme must not pass for the path of a file. */
export function checkLocation(store: string): void {
  if (isRedisUrl(store) || !(store.includes('://') || store === ':memory:')) return;
  throw new StoreError('RATEWATCH_STORE must be the path of a file, or a redis:// or rediss:// URL.');
}
