import { now } from '../../platform/clock.js';
import { PAGE_SIZE } from '../store.js';
import type { CacheBounds, CacheEntry, CacheStore, Sequence, StoredEmbedding } from '../store.js';
import type { Database } from './database.js';

const EXPIRED_AT_ONCE = 100;

export class SqliteCache implements CacheStore {
  readonly #db: Database;

  constructor(database: Database) {
    this.#db = database;
  }

  get(name: string, key: string): Promise<{ value: string; ageMs: number } | undefined> {
    return this.#db.read(() => {
      const row = this.#db.get<{ value: string; sequence: Sequence }>(
        'SELECT value, sequence FROM cache WHERE name = :name AND key = :key AND expires_at > :now',
        { name, key, now: now() },
      );
      return row && { value: row.value, ageMs: now() - row.sequence / 1000 };
    });
  }

  put(name: string, { key, value, embedding = '' }: CacheEntry, bounds: CacheBounds): Promise<void> {
    return this.#db.write('quick', () => {
      const time = now();
      this.#db.run(
        `DELETE FROM cache WHERE rowid IN (SELECT rowid FROM cache WHERE expires_at <= :time LIMIT ${EXPIRED_AT_ONCE})`,
        { time },
      );
      this.#db.run('DELETE FROM cache WHERE name = :name AND key = :key', { name, key });
      this.#db.run(
        `INSERT INTO cache VALUES (:name, :key,
           max(:sequence, coalesce((SELECT last_sequence + 1 FROM caches WHERE name = :name), 0)),
           :expiresAt, :embedding, :value)`,
        { name, key, value, embedding, sequence: Math.floor(time * 1000), expiresAt: Math.ceil(time + bounds.keepMs) },
      );
      const evictOne = `
        DELETE FROM cache WHERE rowid = (SELECT rowid FROM cache WHERE name = :name ORDER BY sequence LIMIT 1)
        AND (SELECT entries > :maxEntries OR bytes > :maxBytes FROM caches WHERE name = :name)`;
      while (this.#db.run(evictOne, { name, ...bounds }) > 0);
    });
  }

  embeddings(name: string, after: Sequence): Promise<StoredEmbedding[]> {
    return this.#db.read(() =>
      this.#db.all(
        `SELECT key, sequence, embedding FROM cache WHERE name = :name AND sequence > :after
         ORDER BY sequence LIMIT ${PAGE_SIZE}`,
        { name, after },
      ),
    );
  }
}
