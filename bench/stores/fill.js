import { encodeEmbedding, toEmbedding } from '../../dist/protection/cache/vector-index.js';
import { currentStore } from '../../dist/store/open.js';
import { isRedisUrl } from '../../dist/store/redis-connection.js';
import { SqliteCache } from '../../dist/store/sqlite/cache.js';
import { Database } from '../../dist/store/sqlite/database.js';
import { SqliteRuns } from '../../dist/store/sqlite/runs.js';
import { encode, fingerprint } from '../../dist/store/values.js';

export const TEXT = 'x'.repeat(1000);
export const DIMENSIONS = 384;
export const BOUNDS = { maxEntries: 1e6, maxBytes: 1e10 };
const BATCH = 250;

export const embed = () => new Float32Array(DIMENSIONS).map(() => Math.random() - 0.5);
const keyOf = (...args) => fingerprint({ partition: undefined, arguments: args }, 'a key');

/** Gives a function that sends a batch of writes with one sync to disk, which is what makes filling quick. */
async function openBatcher(location) {
  if (isRedisUrl(location)) return async (writes) => writes(await currentStore());
  const database = await Database.open(location);
  const inside = { write: (_, work) => work(), run: database.run.bind(database), get: database.get.bind(database) };
  const store = { runs: new SqliteRuns(inside), cache: new SqliteCache(inside) };
  return (writes) => database.write('quick', () => writes(store));
}

/** Adds dead letters, exact entries and semantic entries, numbered from `from` up to `to`. */
export async function fill(from, to) {
  const batch = await openBatcher(process.env.RATEWATCH_STORE);
  const value = encode(TEXT, 'the text');
  const bounds = { ...BOUNDS, keepMs: 3_600_000 };
  const failure = { stage: 'extract', error: '{"reason":"rate_limited"}', retryAt: Date.now(), transient: true };
  const writesFor = ({ runs, cache }, n) => {
    const hold = { name: 'filled', id: `run ${n}`, token: 'token', leaseMs: 60_000 };
    const entry = { key: keyOf(n), value };
    return [
      runs.create(hold, value),
      runs.fail(hold, failure),
      cache.put('exact', entry, bounds),
      cache.put('semantic', { ...entry, embedding: encodeEmbedding(toEmbedding(keyOf(), embed())) }, bounds),
    ];
  };
  for (let start = from; start < to; start += BATCH) {
    const numbers = Array.from({ length: Math.min(BATCH, to - start) }, (_, n) => start + n);
    await batch((store) => Promise.all(numbers.flatMap((n) => writesFor(store, n))));
  }
}
