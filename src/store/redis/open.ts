import { RedisConnection } from '../redis-connection.js';
import type { Store } from '../store.js';
import { RedisCache } from './cache.js';
import { RedisRuns } from './runs.js';

export async function openRedis(url: string, background: boolean): Promise<Store> {
  const connection = new RedisConnection(url);
  const runs = new RedisRuns(connection);
  try {
    await runs.checkFormat(background);
  } catch (error) {
    connection.close();
    throw error;
  }
  return { runs, cache: new RedisCache(connection), close: () => connection.close() };
}
