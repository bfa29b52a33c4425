import { StoreError } from './errors.js';
import { isRedisUrl } from './redis-connection.js';

const LIKE_AN_ADDRESS = /:\/\/|^rediss?:|:\d+(\/\d*)?$|^:memory:$/i;

/** A mistyped or missing scheme must not pass for the path of a file. */
export function checkLocation(store: string): void {
  if (isRedisUrl(store) || !LIKE_AN_ADDRESS.test(store)) return;
  throw new StoreError('RATEWATCH_STORE must be the path of a file, or a redis:// or rediss:// URL.');
}
