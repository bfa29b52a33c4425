// Here since it takes a real half minute: the limit sets the waits, so they dwarf those of a busy machine.
import { expect, test } from 'vitest';
import { predictedAndReal } from '../../bench/report/paced-run.js';

test("plan's waits are within 10% of a real paced run", async () => {
  const { predicted, real } = await predictedAndReal({ calls: 110, gapMs: 20 }, { tpm: 40_000 });
  expect(real.calls).toBe(110);
  for (const key of ['p95WaitMs', 'maxWaitMs']) expect(Math.abs(predicted[key] / real[key] - 1), key).toBeLessThan(0.1);
});
