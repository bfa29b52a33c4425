import type { RedisConnection } from './redis-connection.js';

export interface Swap {
  /** The version that the change was worked out from. */
  expected: string;
  /** Absent for a swap that only checks the version. */
  next?: { version: string; state: string };
  /** Names the writer, who gets the next turn if this swap loses, so that busier processes cannot shut it out. */
  writer: string;
  insist?: boolean;
  background?: boolean;
}

export interface SwapResult {
  /** On Redis's clock. */
  now: number;
  won: boolean;
  /** What is there instead, for a swap that lost. Both are empty if nothing is. */
  version: string;
  state: string;
}

/** The number is the version of the ledger's format. */
const KEY_PREFIX = 'ratewatch:budget:1:';
/** Longer than a daily limit's window. */
const KEEP_MS = 26 * 3_600_000;
const TURN_MS = 100;
const TIMEOUT_MS = 2000;
/** The first command also loads the client and connects, while the process is busy starting. */
const FIRST_TIMEOUT_MS = 10_000;

// It touches one key, so it runs on whichever node of a cluster holds that.
const SWAP = `
local expected, nextVersion, nextState, writer, insist = unpack(ARGV)
local time = redis.call('TIME')
local now = time[1] * 1000 + time[2] / 1000
local version, turn, turnEnds = unpack(redis.call('HMGET', KEYS[1], 'version', 'turn', 'turnEnds'))
local free = not turn or turn == writer or tonumber(turnEnds) <= now
if (version or '') == expected and (free or nextVersion == '') then
  if nextVersion ~= '' then
    redis.call('HSET', KEYS[1], 'version', nextVersion, 'state', nextState)
    redis.call('PEXPIRE', KEYS[1], ${KEEP_MS})
  end
  if turn and free then redis.call('HDEL', KEYS[1], 'turn', 'turnEnds') end
  return {time[1], time[2], 1, '', ''}
end
if version and free and insist == '1' then
  redis.call('HSET', KEYS[1], 'turn', writer, 'turnEnds', now + ${TURN_MS})
end
return {time[1], time[2], 0, version or '', redis.call('HGET', KEYS[1], 'state') or ''}`;

/** Keeps each pool's ledger under one key, and replaces it only if nobody else has since it was read. */
export class RedisLedgers {
  readonly #connection: RedisConnection;
  #reached = false;

  constructor(connection: RedisConnection) {
    this.#connection = connection;
  }

  get label(): string {
    return this.#connection.label;
  }

  async swap(pool: string, { expected, next, writer, insist, background }: Swap): Promise<SwapResult> {
    const args = [expected, next?.version ?? '', next?.state ?? '', writer, insist ? '1' : '0'];
    const timeoutMs = this.#reached ? TIMEOUT_MS : FIRST_TIMEOUT_MS;
    const reply = await this.#connection.script(SWAP, [KEY_PREFIX + pool], args, { background, timeoutMs });
    this.#reached = true;
    const [seconds, microseconds, won, version, state] = reply as [string, string, number, string, string];
    return { now: Number(seconds) * 1000 + Number(microseconds) / 1000, won: won === 1, version, state };
  }
}
