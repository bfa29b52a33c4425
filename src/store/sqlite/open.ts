import type { Store } from '../store.js';
import { SqliteCache } from './cache.js';
import { Database } from './database.js';
import { SqliteRuns } from './runs.js';

export async function openSqlite(path: string): Promise<Store> {
  const database = await Database.open(path);
  return { runs: new SqliteRuns(database), cache: new SqliteCache(database), close: () => database.close() };
}
