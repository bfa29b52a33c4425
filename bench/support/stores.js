import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startRedis } from '../../test/support/redis-server.js';

/** Calls `use` with a new SQLite store, and then with a new Redis server that syncs every write to disk. */
export async function withEachStore(use) {
  for (const name of ['SQLite', 'Redis']) {
    const folder = mkdtempSync(join(tmpdir(), 'ratewatch-bench-'));
    const redis = name === 'Redis' ? await startRedis({ persist: true }) : undefined;
    try {
      await use({ name, folder, redis, store: redis?.url ?? join(folder, 'store.db') });
    } finally {
      await redis?.stop();
      rmSync(folder, { recursive: true, force: true });
    }
  }
}
