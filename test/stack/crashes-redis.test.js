import { expect, onTestFinished, test } from 'vitest';
import { crashTrial } from '../durable/crashes/trial.js';
import { startRedis } from '../support/redis-server.js';
import { scratchFolder } from '../support/run-app.js';

test('on Redis, no input is lost and no stored stage runs again, whenever processes or the server are killed', async () => {
  const redis = await startRedis({ persist: true });
  onTestFinished(redis.stop);
  const size = { runs: 60, processes: 3, kills: 6, seed: 1 };
  const found = await crashTrial({ ...size, store: redis.url, folder: scratchFolder(), midway: redis.restart });
  expect(found).toMatchObject({ killed: 6, accepted: 60, completed: 60, left: 0, storedRanAgain: 0 });
  expect(found.deadLetters).toBeGreaterThan(0);
});
