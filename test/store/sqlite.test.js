import { copyFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { expect, onTestFinished, test } from 'vitest';
import { openStore } from '../../dist/store/open.js';
import { scratchFolder } from '../support/run-app.js';
import { describeStore } from './contract.js';
import { expectFormat1Opens } from './format-1/expected.js';

const HOLD = { name: 'job', id: 'a', token: 't', leaseMs: 60_000 };

function connect(path) {
  const database = new Database(path);
  onTestFinished(() => database.close());
  return database;
}

describeStore('SQLite', () => {
  const path = join(scratchFolder(), 'store.db');
  return {
    open: () => openStore(path),
    makeNewer: () => connect(path).exec('PRAGMA user_version = 2'),
    snapshot: () => [path, `${path}-wal`].map((file) => readFileSync(file, 'base64')),
  };
});

test('the folder, the file and its journal are for their owner alone', async () => {
  const folder = join(scratchFolder(), 'new');
  const store = await openStore(join(folder, 'store.db'));
  await store.runs.create(HOLD, 'in');
  const modes = ['.', ...readdirSync(folder)].map((file) => [file, statSync(join(folder, file)).mode & 0o777]);
  expect(Object.fromEntries(modes)).toEqual({
    '.': 0o700,
    'store.db': 0o600,
    'store.db-shm': 0o600,
    'store.db-wal': 0o600,
  });
  store.close();
});

test('a file that is not ours is refused untouched', async () => {
  const [text, foreign] = ['notes.txt', 'app.db'].map((name) => join(scratchFolder(), name));
  writeFileSync(text, 'not a database '.repeat(50));
  connect(foreign).exec('CREATE TABLE users (name); PRAGMA user_version = 7');
  const before = [text, foreign].map((file) => readFileSync(file));
  await expect(openStore(text)).rejects.toThrow('not a database');
  await expect(openStore(foreign)).rejects.toThrow("another program's database");
  expect([text, foreign].map((file) => readFileSync(file))).toEqual(before);
});

test("waits for another's lock without holding up the event loop", async () => {
  const path = join(scratchFolder(), 'store.db');
  const store = await openStore(path);
  const other = connect(path);
  other.exec('BEGIN IMMEDIATE');
  const created = store.runs.create(HOLD, 'in');
  setTimeout(() => other.exec('COMMIT'), 100);
  expect(await created).toMatchObject({ token: 't' });
  store.close();
});

test('a store in format 1 opens, and its runs finish', async () => {
  const path = join(scratchFolder(), 'store.db');
  copyFileSync(new URL('format-1/sqlite.db', import.meta.url), path);
  await expectFormat1Opens(path);
});
