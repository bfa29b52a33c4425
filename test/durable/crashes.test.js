import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/run-app.js';
import { crashTrial } from './crashes/trial.js';

test('on SQLite, no input is lost and no stored stage runs again, whenever processes are killed', async () => {
  const folder = scratchFolder();
  const found = await crashTrial({
    store: join(folder, 'store.db'),
    folder,
    runs: 40,
    processes: 2,
    kills: 4,
    seed: 1,
  });
  expect(found).toMatchObject({ killed: 4, accepted: 40, completed: 40, left: 0, storedRanAgain: 0 });
  expect(found.deadLetters).toBeGreaterThan(0);
});
