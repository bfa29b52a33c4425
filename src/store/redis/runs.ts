import { randomBytes } from 'node:crypto';
import { newerFormat } from '../errors.js';
import type { RedisConnection, ScriptArgument } from '../redis-connection.js';
import { FORMAT_VERSION, toRunValues } from '../store.js';
import type { FailedAttempt, Hold, Page, Queues, RunKey, RunRecord, RunStore, RunValues } from '../store.js';
import { META_KEY, NEWER_FORMAT, RUN_SCRIPTS } from './run-scripts.js';

const NUMBERS = ['attempts', 'transientFailures', 'createdAt', 'deadAt', 'failedAt', 'retryAt'];
const FORMAT_IN_REPLY = new RegExp(`${NEWER_FORMAT} (\\d+)`);

function parseRecord(json: string): RunRecord | undefined {
  const fields = JSON.parse(json) as Record<string, string | number> | null;
  if (!fields) return undefined;
  const { runningEntry: _running, deadEntry: _dead, ...record } = fields;
  for (const name of NUMBERS) if (name in record) record[name] = Number(record[name]);
  return record as unknown as RunRecord;
}

const ifGiven = (argument: string | undefined) => (argument === undefined ? [] : [argument]);

export class RedisRuns implements RunStore {
  readonly #connection: RedisConnection;

  constructor(connection: RedisConnection) {
    this.#connection = connection;
  }

  async checkFormat(background: boolean): Promise<void> {
    await this.#call('checkFormat', {}, [], background);
  }

  async create(hold: Hold, input: string): Promise<RunRecord> {
    return parseRecord(await this.#call('create', hold, [hold.name, hold.id, input, newStoreId()])) as RunRecord;
  }

  async claim(hold: Hold, lastToken: string): Promise<RunRecord | undefined> {
    return parseRecord(await this.#call('claim', hold, [lastToken]));
  }

  async read(key: RunKey): Promise<RunRecord | undefined> {
    return parseRecord(await this.#call('read', key));
  }

  async values(key: RunKey): Promise<RunValues | undefined> {
    const flat = await this.#call<string[]>('values', key);
    return toRunValues(flat.flatMap((value, index) => (index % 2 ? [[flat[index - 1] as string, value]] : [])));
  }

  async renew(hold: Hold, stage?: string): Promise<boolean> {
    // Nobody waits for a heartbeat.
    return (await this.#call('renew', hold, ifGiven(stage), stage === undefined)) === 1;
  }

  async saveStage(hold: Hold, stageKey: string, value: string): Promise<boolean> {
    return (await this.#call('saveStage', hold, [stageKey, value])) === 1;
  }

  async finish(hold: Hold, result: string, keepMs: number): Promise<boolean> {
    return (await this.#call('finish', hold, [result, keepMs])) === 1;
  }

  async fail(hold: Hold, { stage, error, retryAt, transient }: FailedAttempt): Promise<boolean> {
    return (await this.#call('fail', hold, [error, retryAt, Number(transient), ...ifGiven(stage)])) === 1;
  }

  async park({ name, id }: RunKey, token: string): Promise<boolean> {
    return (await this.#call('park', { name, id, token })) === 1;
  }

  async drop({ name, id }: RunKey, token: string): Promise<boolean> {
    return (await this.#call('drop', { name, id, token })) === 1;
  }

  async list(name: string, cursor?: string): Promise<Page> {
    const [records, next] = await this.#call<[string[], string | null]>('list', {}, [name, ...ifGiven(cursor)]);
    return { runs: records.flatMap((json) => parseRecord(json) ?? []), next: next ?? undefined };
  }

  async queues(background = false): Promise<Queues> {
    const [id, found] = await this.#call<[string, [string, number, string][]]>(
      'queues',
      {},
      [newStoreId()],
      background,
    );
    return {
      store: `redis:${id}`,
      queues: found.map(([name, depth, oldestAt]) => ({ name, depth, oldestAt: Number(oldestAt) })),
    };
  }

  async #call<Reply>(
    script: keyof typeof RUN_SCRIPTS,
    { name, id, token = '', leaseMs = 0 }: Partial<Hold>,
    own: ScriptArgument[] = [],
    background = false,
  ): Promise<Reply> {
    const args = [JSON.stringify([name, id]), token, leaseMs, ...own];
    try {
      return (await this.#connection.script(RUN_SCRIPTS[script], [META_KEY], args, { background })) as Reply;
    } catch (error) {
      const format = FORMAT_IN_REPLY.exec((error as Error).message)?.[1];
      throw format ? newerFormat(this.#connection.label, Number(format), FORMAT_VERSION) : error;
    }
  }
}

/** Used only if the store has no id yet. */
function newStoreId(): string {
  return randomBytes(4).toString('hex');
}
