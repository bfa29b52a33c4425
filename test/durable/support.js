import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, vi } from 'vitest';
import { ROOT, runApp } from '../support/run-app.js';

export const CLI = join(ROOT, 'dist/cli/main.js');

/** Gives this test file's own process a new SQLite store. */
export function useNewSqliteStore() {
  const folder = mkdtempSync(join(tmpdir(), 'ratewatch-store-'));
  process.env.RATEWATCH_STORE = join(folder, 'store.db');
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
}

/** An error as an SDK throws it. */
export const httpError = (status, more) => Object.assign(new Error(`provider text ${status}`), { status, ...more });

export const fail = (error) => () => Promise.reject(error);
export const thrownBy = (promise) => promise.then(vi.fn(), (error) => error);
export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 20 });
export const runDlq = (args, options) => runApp({ file: CLI, preload: null, args: ['dlq', ...args], ...options });
export const deferred = () => {
  const settle = {};
  return Object.assign(new Promise((resolve) => (settle.resolve = resolve)), settle);
};
