// Each cache has two keys, which expire together when its newest entry does:
//   ratewatch:cache:<format>:{name}:order    sorted set: the entries' keys, by sequence
//   ratewatch:cache:<format>:{name}:entries  hash: `v:key`, `e:key` and `x:key` (value, embedding, expiry), and `bytes`
// The format is in the name, since these keys do not share a slot with the one that states it.
import type { RedisConnection, ScriptArgument } from '../redis-connection.js';
import { FORMAT_VERSION, PAGE_SIZE } from '../store.js';
import type { CacheBounds, CacheEntry, CacheStore, Sequence, StoredEmbedding } from '../store.js';

const TIMEOUT_MS = 2000;
const EXPIRED_AT_ONCE = 100;

const COMMON = `
local order, entries = KEYS[1], KEYS[2]
local clock = redis.call('TIME')
local micros = clock[1] * 1000000 + clock[2]
local function isLive(key) return tonumber(redis.call('HGET', entries, 'x:' .. key) or 0) > micros / 1000 end
`;

const GET = `${COMMON}
local key = ARGV[1]
local sequence = redis.call('ZSCORE', order, key)
if not (sequence and isLive(key)) then return false end
return { redis.call('HGET', entries, 'v:' .. key), micros - sequence }`;

const PUT = `${COMMON}
local key, value, embedding, keepMs, maxEntries, maxBytes = unpack(ARGV)
local function remove(key)
  local bytes = redis.call('HSTRLEN', entries, 'v:' .. key) + redis.call('HSTRLEN', entries, 'e:' .. key)
  redis.call('HINCRBY', entries, 'bytes', 0 - bytes)
  redis.call('HDEL', entries, 'v:' .. key, 'e:' .. key, 'x:' .. key)
  redis.call('ZREM', order, key)
end
local function oldest() return redis.call('ZRANGE', order, 0, 0)[1] end

-- A server that is short of memory may have evicted one of the two.
if redis.call('EXISTS', order, entries) == 1 then redis.call('UNLINK', order, entries) end
local sequence = math.max(micros, (redis.call('ZRANGE', order, -1, -1, 'WITHSCORES')[2] or 0) + 1)
local expiresAt = math.ceil(micros / 1000 + keepMs)
remove(key)
for _ = 1, ${EXPIRED_AT_ONCE} do
  if not oldest() or isLive(oldest()) then break end
  remove(oldest())
end
redis.call('ZADD', order, sequence, key)
redis.call('HSET', entries, 'v:' .. key, value, 'e:' .. key, embedding, 'x:' .. key, expiresAt)
redis.call('HINCRBY', entries, 'bytes', #value + #embedding)
while redis.call('ZCARD', order) > tonumber(maxEntries)
  or oldest() and tonumber(redis.call('HGET', entries, 'bytes')) > tonumber(maxBytes) do
  remove(oldest())
end
if redis.call('PTTL', entries) < tonumber(keepMs) or redis.call('PTTL', order) < 0 then
  redis.call('PEXPIREAT', order, expiresAt)
  redis.call('PEXPIREAT', entries, expiresAt)
end`;

const EMBEDDINGS = `
local page = redis.call('ZRANGEBYSCORE', KEYS[1], '(' .. ARGV[1], '+inf', 'WITHSCORES', 'LIMIT', 0, ${PAGE_SIZE})
local found = {}
for i = 1, #page, 2 do found[#found + 1] = { page[i], page[i + 1], redis.call('HGET', KEYS[2], 'e:' .. page[i]) or '' } end
return found`;

export class RedisCache implements CacheStore {
  readonly #connection: RedisConnection;

  constructor(connection: RedisConnection) {
    this.#connection = connection;
  }

  async get(name: string, key: string): Promise<{ value: string; ageMs: number } | undefined> {
    const reply = await this.#call<[value: string, ageMicros: number] | null>(GET, name, [key]);
    return reply ? { value: reply[0], ageMs: reply[1] / 1000 } : undefined;
  }

  async put(name: string, { key, value, embedding = '' }: CacheEntry, bounds: CacheBounds): Promise<void> {
    await this.#call(PUT, name, [key, value, embedding, bounds.keepMs, bounds.maxEntries, bounds.maxBytes]);
  }

  async embeddings(name: string, after: Sequence): Promise<StoredEmbedding[]> {
    const page = await this.#call<[string, string, string][]>(EMBEDDINGS, name, [after]);
    return page.map(([key, sequence, embedding]) => ({ key, sequence: Number(sequence), embedding }));
  }

  #call<Reply>(lua: string, name: string, args: ScriptArgument[]): Promise<Reply> {
    const keys = ['order', 'entries'].map((part) => `ratewatch:cache:${FORMAT_VERSION}:{${name}}:${part}`);
    return this.#connection.script(lua, keys, args, { timeoutMs: TIMEOUT_MS }) as Promise<Reply>;
  }
}
