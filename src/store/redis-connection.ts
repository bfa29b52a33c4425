import type { Redis } from 'ioredis';
import { clearTimeout, now, setImmediate, setTimeout } from '../platform/clock.js';
import { StoreError } from './errors.js';

export type ScriptArgument = string | number;

export interface CommandOptions {
  /** Nobody waits for the answer, so the process may end before it comes. */
  background?: boolean;
  /** The time for connecting and answering together. */
  timeoutMs?: number;
}

const LATE = Symbol('late');
const DEFAULT_TIMEOUT_MS = 5000;
const PASSING_REPLIES = /^(LOADING|BUSY|TRYAGAIN|CLUSTERDOWN|MASTERDOWN|READONLY|MOVED|ASK)\b/;
const MOVED = /: MOVED \d+ (.*):(\d+)$/;

export function isRedisUrl(store: string): boolean {
  return /^rediss?:\/\//i.test(store);
}

/**
 * A connection that is made by the first command, and made again by the first command after a break. Nothing is queued
 * or sent twice: a command that cannot be answered rejects with a `StoreError`, and may or may not have been applied.
 * Only a command under way keeps the process alive.
 */
export class RedisConnection {
  /** The URL without its credentials or query. */
  readonly label: string;
  readonly #url: string;
  readonly #database: number;
  readonly #scriptNames = new Map<string, string>();
  /** In a cluster: the other nodes by their address, and the one that last held each key. */
  readonly #nodes = new Map<string, RedisConnection>();
  readonly #nodeOfKey = new Map<string | undefined, RedisConnection>();
  #client: Redis | undefined;
  #ready: Promise<Redis> | undefined;
  #dialledAt = 0;

  constructor(url: string) {
    const parsed = isRedisUrl(url) ? URL.parse(url) : null;
    if (!parsed?.hostname || !/^\/?\d*$/.test(parsed.pathname) || parsed.hash || parsed.search.includes('@')) {
      throw new StoreError(
        'The store is not a Redis URL of the form redis://user:password@host:port/database. ' +
          'Percent-encode any of / ? # @ % in the password.',
      );
    }
    this.#database = Number(parsed.pathname.slice(1));
    parsed.pathname = '';
    this.#url = parsed.href;
    this.label = `${parsed.protocol}//${parsed.hostname}:${parsed.port || 6379}/${this.#database}`;
  }

  async run<T>(command: (redis: Redis) => Promise<T>, options: CommandOptions = {}): Promise<T> {
    const { background = false, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
    const ready = (this.#ready ??= this.#connect());
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<typeof LATE>((resolve) => {
      // If it was this thread that stalled, the answer is read before the next turn.
      timer = setTimeout(() => setImmediate(resolve, LATE), timeoutMs);
      if (background) timer.unref();
    });
    try {
      const answer = await Promise.race([ready.then(command), late]);
      if (answer !== LATE) return answer;
      // A server that vanished without closing the socket would otherwise hold up every later command too.
      if (this.#ready === ready && !this.#mayYetConnect()) this.#hangUp();
      throw this.#unreachable(`no answer in ${timeoutMs} ms`);
    } catch (error) {
      throw this.#explain(error);
    } finally {
      clearTimeout(timer);
    }
  }

  /** Runs a Lua script, in a cluster on the node that holds its keys. Its text is sent once for each connection. */
  async script(lua: string, keys: string[], args: ScriptArgument[], options: CommandOptions = {}): Promise<unknown> {
    try {
      return await (this.#nodeOfKey.get(keys[0]) ?? this).#scriptHere(lua, keys, args, options);
    } catch (error) {
      this.#nodeOfKey.delete(keys[0]);
      const [, host, port] = MOVED.exec((error as Error).message) ?? [];
      if (host === undefined || port === undefined) throw error;
      const node = this.#nodeAt(host, port);
      this.#nodeOfKey.set(keys[0], node);
      return node.#scriptHere(lua, keys, args, options);
    }
  }

  /** Drops the sockets. A later command connects again. */
  close(): void {
    this.#hangUp();
    for (const node of this.#nodes.values()) node.close();
  }

  #nodeAt(host: string, port: string): RedisConnection {
    const url = new URL(this.#url);
    // No host means the same one.
    if (host) url.hostname = host.includes(':') ? `[${host}]` : host;
    url.port = port;
    const node = this.#nodes.get(url.host) ?? new RedisConnection(url.href);
    this.#nodes.set(url.host, node);
    return node;
  }

  #scriptHere(lua: string, keys: string[], args: ScriptArgument[], options: CommandOptions): Promise<unknown> {
    const name = this.#scriptNames.get(lua) ?? `script${this.#scriptNames.size}`;
    this.#scriptNames.set(lua, name);
    return this.run((redis) => {
      if (!(name in redis)) redis.defineCommand(name, { lua });
      return Reflect.get(redis, name).call(redis, keys.length, keys, args);
    }, options);
  }

  /** ioredis bounds only the opening of the socket, and would wait for ever for the answer to its password. */
  #mayYetConnect(): boolean {
    return !this.#client || (this.#client.status !== 'ready' && now() - this.#dialledAt < DEFAULT_TIMEOUT_MS);
  }

  #hangUp(): void {
    this.#client?.stream?.destroy();
    this.#client = this.#ready = undefined;
  }

  async #connect(): Promise<Redis> {
    const { Redis } = await import('ioredis').catch((error: unknown) => {
      throw new StoreError(`Cannot load ioredis (${String(error)}). In a bundle, mark it as external.`);
    });
    const client = new Redis(this.#url, {
      lazyConnect: true,
      retryStrategy: null,
      enableOfflineQueue: false,
      enableReadyCheck: false,
      connectTimeout: DEFAULT_TIMEOUT_MS,
      disableClientInfo: true,
      protocol: 2,
    });
    this.#client = client;
    this.#dialledAt = now();
    const forget = () => this.#client === client && this.#hangUp();
    client.on('connect', () => client.stream.unref()).on('end', forget);
    // The event has the real cause, where `connect` only says that the connection closed.
    const failed = new Promise<never>((_, reject) => client.on('error', reject));
    try {
      await Promise.race([failed, client.connect()]);
      // Left to ioredis, a refused SELECT would put us in database 0.
      if (this.#database !== 0) await client.select(this.#database);
      return client;
    } catch (error) {
      forget();
      throw error;
    }
  }

  /** An ioredis error holds its command's arguments, so it is never passed on, not even as a cause. */
  #explain(error: unknown): StoreError {
    if (error instanceof StoreError) return error;
    const { name, message, code } = error as NodeJS.ErrnoException;
    if (name !== 'ReplyError') return this.#unreachable(code ?? 'the connection closed');
    const reason = message.replace(/(, with args| script: ).*/s, '');
    return new StoreError(`${this.label} refused a command: ${reason}`, { transient: PASSING_REPLIES.test(message) });
  }

  #unreachable(why: string): StoreError {
    return new StoreError(`Cannot reach ${this.label} (${why}).`, { transient: true });
  }
}
