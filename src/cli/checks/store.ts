import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { StoreError } from '../../store/errors.js';
import { existingStore, openStore } from '../../store/open.js';
import type { Check } from './check.js';

const subject = 'Store';

/** Opens a scratch store where the real one will be made, and leaves nothing behind. */
async function tryNewFile(file: string): Promise<void> {
  let parent = dirname(resolve(file));
  while (!existsSync(parent)) parent = dirname(parent);
  const folder = mkdtempSync(join(parent, '.ratewatch-doctor-'));
  try {
    (await openStore(join(folder, 'store.db'))).close();
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export async function checkStore(location: string | undefined): Promise<Check> {
  try {
    const store = await existingStore();
    if (store) {
      const { queues } = await store.runs.queues().finally(() => store.close());
      const waiting = queues.reduce((total, { depth }) => total + depth, 0);
      return { status: 'ok', subject, text: `opens; dead letters waiting: ${waiting}` };
    }
    if (!location) return { status: 'off', subject, text: 'none is set; a file is made when one is first needed' };
    await tryNewFile(location);
    return { status: 'ok', subject, text: `${location} can be made` };
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const text = error instanceof StoreError ? message : `the store cannot be opened (${code}).`;
    return {
      status: 'failed',
      subject,
      text,
      fix: 'Set RATEWATCH_STORE to a writable file, or to a Redis that is up.',
    };
  }
}
