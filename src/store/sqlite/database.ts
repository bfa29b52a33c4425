import { chmodSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type Libsql from 'libsql';
import { setImmediate } from '../../platform/clock.js';
import { newerFormat, StoreError } from '../errors.js';
import { persevere } from '../persevere.js';
import { FORMAT_VERSION } from '../store.js';
import { APPLICATION_ID, SCHEMA } from './schema.js';

/** Named parameters. One that is left out is NULL. */
type Parameters = Record<string, string | number | null>;

/** `synced` survives a power cut; `quick` survives only the death of the process. */
type Safety = 'synced' | 'quick';

interface Write {
  safety: Safety;
  work: () => unknown;
  resolve: (result: unknown) => void;
  reject: (error: unknown) => void;
}

const MAX_BATCH = 200;
// SQLite waits for a lock by blocking the thread, so it waits only briefly and we try again from the event loop.
const BLOCKING_WAIT_MS = 20;
const LOCK_PATIENCE_MS = 5000;
const OWNER_ONLY = 0o600;
// Not a literal, so that bundlers leave this native module where it is installed.
const LIBSQL: string = 'libsql';

/** A store file in our format. Rows are read and written inside `read` and `write`. */
export class Database {
  readonly #path: string;
  readonly #connection: Libsql.Database;
  readonly #statements = new Map<string, Libsql.Statement<[Parameters]>>();
  readonly #writes: Write[] = [];
  #safety: Safety | undefined;

  static async open(path: string): Promise<Database> {
    let database: Database | undefined;
    try {
      const { default: Connection } = (await import(LIBSQL)) as { default: typeof Libsql };
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      // Never opened if it exists: closing any descriptor of a file drops all of this process's locks on it.
      if (!existsSync(path)) writeFileSync(path, '', { flag: 'a', mode: OWNER_ONLY });
      database = new Database(path, new Connection(path, { timeout: BLOCKING_WAIT_MS }));
      await database.#prepareFile();
      return database;
    } catch (error) {
      database?.close();
      throw explain(path, error);
    }
  }

  private constructor(path: string, connection: Libsql.Database) {
    this.#path = path;
    this.#connection = connection;
  }

  read<T>(work: () => T): Promise<T> {
    return this.#whenUnlocked(() => this.#transaction('DEFERRED', work));
  }

  write<T>(safety: Safety, work: () => T): Promise<T> {
    return new Promise((resolve, reject) => {
      const write = { safety, work, resolve: resolve as Write['resolve'], reject };
      if (this.#writes.push(write) === 1) setImmediate(() => this.#writeBatch());
    });
  }

  /** Gives the number of rows changed. */
  run(sql: string, parameters: Parameters = {}): number {
    return this.#statement(sql).run(parameters).changes;
  }

  get<Row>(sql: string, parameters: Parameters = {}): Row | undefined {
    return this.#statement(sql).get(parameters) as Row | undefined;
  }

  all<Row>(sql: string, parameters: Parameters = {}): Row[] {
    return this.#statement(sql).all(parameters) as Row[];
  }

  close(): void {
    this.#statements.clear();
    this.#connection.close();
  }

  /** Writes that come together share one transaction and one sync, and the event loop gets a turn between batches. */
  async #writeBatch(): Promise<void> {
    const batch = this.#writes.slice(0, MAX_BATCH);
    const safety = batch.some((write) => write.safety === 'synced') ? 'synced' : 'quick';
    try {
      const results = await this.#whenUnlocked(() => {
        if (this.#safety !== safety) this.#connection.exec(`PRAGMA synchronous = ${safety === 'synced' ? 2 : 1}`);
        this.#safety = safety;
        return this.#transaction('IMMEDIATE', () => batch.map(({ work }) => work()));
      });
      batch.forEach(({ resolve }, index) => resolve(results[index]));
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
    this.#writes.splice(0, batch.length);
    if (this.#writes.length > 0) setImmediate(() => this.#writeBatch());
  }

  #prepareFile(): Promise<void> {
    const isBlank = () => !this.get('SELECT 1 FROM sqlite_schema');
    return this.#whenUnlocked(() => {
      if (this.#transaction('DEFERRED', isBlank)) {
        // Before the journal exists, which takes the file's mode.
        chmodSync(this.#path, OWNER_ONLY);
        this.#connection.exec('PRAGMA journal_mode = WAL');
        this.#transaction('IMMEDIATE', () => isBlank() && this.#connection.exec(SCHEMA));
      }
      if (this.#pragma('application_id') !== APPLICATION_ID) {
        throw new StoreError(`${this.#path} is another program's database. Name a new file in RATEWATCH_STORE.`);
      }
      this.#connection.exec('PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON');
    });
  }

  #transaction<T>(mode: 'DEFERRED' | 'IMMEDIATE', work: () => T): T {
    this.#connection.exec(`BEGIN ${mode}`);
    try {
      // Checked every time, since a newer release may migrate the file while we have it open.
      const format = this.#pragma('user_version');
      if (format > FORMAT_VERSION && this.#pragma('application_id') === APPLICATION_ID) {
        throw newerFormat(this.#path, format, FORMAT_VERSION);
      }
      const result = work();
      this.#connection.exec('COMMIT');
      return result;
    } catch (error) {
      // libsql leaves a statement that failed in the middle of its run.
      this.#statements.clear();
      if (this.#connection.inTransaction) this.#connection.exec('ROLLBACK');
      throw error;
    }
  }

  #whenUnlocked<T>(work: () => T): Promise<T> {
    return persevere(LOCK_PATIENCE_MS, async () => {
      try {
        return work();
      } catch (error) {
        throw explain(this.#path, error);
      }
    });
  }

  #pragma(name: 'application_id' | 'user_version'): number {
    return Number(this.get<Record<string, number>>(`SELECT * FROM pragma_${name}`)?.[name]);
  }

  #statement(sql: string): Libsql.Statement<[Parameters]> {
    const statement = this.#statements.get(sql) ?? this.#connection.prepare<Parameters>(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}

function explain(path: string, error: unknown): StoreError {
  if (error instanceof StoreError) return error;
  const { code, message } = error as NodeJS.ErrnoException;
  return new StoreError(`Cannot use the store ${path}: ${message}`, { transient: code?.startsWith('SQLITE_BUSY') });
}
