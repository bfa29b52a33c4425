import { now } from '../../platform/clock.js';
import { PAGE_SIZE, toRunValues } from '../store.js';
import type { FailedAttempt, Hold, Page, Queues, RunKey, RunRecord, RunStore, RunValues } from '../store.js';
import type { Database } from './database.js';

const RECORD = `json_patch('{}', json_object(
  'name', name, 'id', id, 'state', state, 'token', token, 'attempts', attempts,
  'transientFailures', transient_failures, 'createdAt', created_at, 'deadAt', dead_at, 'failedAt', failed_at,
  'retryAt', retry_at, 'stage', stage, 'error', error)) AS record`;
const THE_RUN = 'name = :name AND id = :id';
const HELD = `${THE_RUN} AND token = :token AND state IN ('running', 'lapsed')`;
const WAITING = `${THE_RUN} AND token = :lastToken AND state IN ('lapsed', 'failed', 'parked')`;
const EXPIRED_AT_ONCE = 100;

const time = () => Math.floor(now());

export class SqliteRuns implements RunStore {
  readonly #db: Database;

  constructor(database: Database) {
    this.#db = database;
  }

  create(hold: Hold, input: string): Promise<RunRecord> {
    return this.#db.write('synced', () => {
      const parameters = { ...hold, now: time() };
      this.#tidy();
      this.#db.run(`DELETE FROM runs WHERE ${THE_RUN} AND expires_at <= :now`, parameters);
      const created = this.#db.run(
        `INSERT INTO runs (name, id, state, token, created_at, lease_until)
         VALUES (:name, :id, 'running', :token, :now, :now + :leaseMs) ON CONFLICT DO NOTHING`,
        parameters,
      );
      if (created) this.#setValue(hold, 'input', input);
      return this.#record(hold) as RunRecord;
    });
  }

  claim(hold: Hold, lastToken: string): Promise<RunRecord | undefined> {
    return this.#db.write('synced', () => {
      this.#tidy();
      this.#db.run(
        `UPDATE runs SET state = 'running', token = :token, attempts = attempts + 1, lease_until = :now + :leaseMs
         WHERE ${WAITING}`,
        { ...hold, lastToken, now: time() },
      );
      const record = this.#record(hold);
      return record?.token === hold.token ? record : undefined;
    });
  }

  read(key: RunKey): Promise<RunRecord | undefined> {
    return this.#readTidy(() => this.#record(key));
  }

  values({ name, id }: RunKey): Promise<RunValues | undefined> {
    return this.#db.read(() => {
      const rows = this.#db.all<{ key: string; value: string }>(
        `SELECT key, value FROM runs JOIN run_values USING (run) WHERE ${THE_RUN}`,
        { name, id },
      );
      return toRunValues(rows.map(({ key, value }) => [key, value]));
    });
  }

  renew(hold: Hold, stage?: string): Promise<boolean> {
    return this.#db.write('quick', () => this.#renew(hold, stage));
  }

  saveStage(hold: Hold, stageKey: string, value: string): Promise<boolean> {
    return this.#db.write('synced', () => {
      const held = this.#renew(hold);
      if (held) this.#setValue(hold, stageKey, value);
      return held;
    });
  }

  finish(hold: Hold, result: string, keepMs: number): Promise<boolean> {
    return this.#db.write('synced', () => {
      const parameters = { ...hold, expiresAt: time() + keepMs };
      const finished = this.#db.run(
        `UPDATE runs SET state = 'done', expires_at = :expiresAt, lease_until = NULL, dead_at = NULL, failed_at = NULL,
           retry_at = NULL, stage = NULL, error = NULL
         WHERE ${HELD}`,
        parameters,
      );
      if (!finished) {
        const record = this.#record(hold);
        return record?.state === 'done' && record.token === hold.token;
      }
      this.#db.run(
        `DELETE FROM run_values WHERE run = (SELECT run FROM runs WHERE ${THE_RUN}) AND key <> 'input'`,
        parameters,
      );
      this.#setValue(hold, 'result', result);
      return true;
    });
  }

  fail(hold: Hold, { stage, error, retryAt, transient }: FailedAttempt): Promise<boolean> {
    return this.#change(
      `UPDATE runs SET state = 'failed', lease_until = NULL, dead_at = coalesce(dead_at, :now), failed_at = :now,
         retry_at = :retryAt, stage = :stage, error = :error, transient_failures = transient_failures + :transient
       WHERE ${HELD}`,
      { ...hold, stage: stage ?? null, error, retryAt, transient: Number(transient) },
    );
  }

  park({ name, id }: RunKey, lastToken: string): Promise<boolean> {
    return this.#change(`UPDATE runs SET state = 'parked' WHERE ${WAITING}`, { name, id, lastToken });
  }

  drop({ name, id }: RunKey, lastToken: string): Promise<boolean> {
    return this.#change(`DELETE FROM runs WHERE ${WAITING}`, { name, id, lastToken });
  }

  list(name: string, cursor = '0-0'): Promise<Page> {
    const [deadAt = 0, run = 0] = cursor.split('-').map(Number);
    return this.#readTidy(() => {
      const rows = this.#db.all<{ record: string; cursor: string }>(
        `SELECT ${RECORD}, dead_at || '-' || run AS cursor FROM runs
         WHERE name = :name AND dead_at >= :deadAt AND (dead_at > :deadAt OR run > :run)
         ORDER BY dead_at, run LIMIT ${PAGE_SIZE}`,
        { name, deadAt, run },
      );
      return { runs: rows.map(({ record }) => JSON.parse(record) as RunRecord), next: rows[PAGE_SIZE - 1]?.cursor };
    });
  }

  queues(): Promise<Queues> {
    return this.#readTidy(() => ({
      store: `sqlite:${this.#db.get<{ id: string }>('SELECT id FROM store')?.id}`,
      queues: this.#db.all(
        `SELECT name, depth, (SELECT min(dead_at) FROM runs WHERE name = queues.name AND dead_at IS NOT NULL) AS oldestAt
         FROM queues WHERE depth > 0`,
      ),
    }));
  }

  #change(sql: string, parameters: Record<string, string | number | null>): Promise<boolean> {
    return this.#db.write('synced', () => {
      this.#tidy();
      return this.#db.run(sql, { ...parameters, now: time() }) > 0;
    });
  }

  /** Takes the write lock only if there is something to tidy. */
  async #readTidy<T>(work: () => T): Promise<T> {
    const untidy = 'SELECT 1 FROM runs WHERE lease_until <= :now UNION ALL SELECT 1 FROM runs WHERE expires_at <= :now';
    const isUntidy = await this.#db.read(() => this.#db.get(untidy, { now: time() }));
    if (isUntidy) await this.#db.write('quick', () => this.#tidy());
    return this.#db.read(work);
  }

  /** Makes dead letters of the runs whose lease is over, and deletes some of the finished runs that have expired. */
  #tidy(): void {
    const parameters = { now: time() };
    this.#db.run(
      `UPDATE runs SET state = 'lapsed', dead_at = coalesce(dead_at, lease_until), failed_at = lease_until,
         retry_at = lease_until, error = NULL, lease_until = NULL
       WHERE lease_until <= :now`,
      parameters,
    );
    this.#db.run(
      `DELETE FROM runs WHERE run IN (SELECT run FROM runs WHERE expires_at <= :now LIMIT ${EXPIRED_AT_ONCE})`,
      parameters,
    );
  }

  #record({ name, id }: RunKey): RunRecord | undefined {
    const row = this.#db.get<{ record: string }>(`SELECT ${RECORD} FROM runs WHERE ${THE_RUN}`, { name, id });
    return row && (JSON.parse(row.record) as RunRecord);
  }

  #renew(hold: Hold, stage?: string): boolean {
    const sql = `UPDATE runs SET state = 'running', lease_until = :now + :leaseMs, stage = coalesce(:stage, stage)
                 WHERE ${HELD}`;
    return this.#db.run(sql, { ...hold, stage: stage ?? null, now: time() }) > 0;
  }

  #setValue({ name, id }: RunKey, key: string, value: string): void {
    const sql = `INSERT OR REPLACE INTO run_values SELECT run, :key, :value FROM runs WHERE ${THE_RUN}`;
    this.#db.run(sql, { name, id, key, value });
  }
}
