import { expect, test } from 'vitest';
import { soakCalls, soakStreams } from '../../bench/soak/trial.js';

const expectExact = ({ counts }) =>
  expect(counts.map(([name, , exported]) => [name, exported])).toEqual(counts.map(([name, served]) => [name, served]));

test('calls with faults mixed in are counted exactly, and leave neither scopes nor bodies behind', async () => {
  const warmUp = { calls: 2000 };
  const many = { calls: 3000 };
  // Each new model's name is remembered, and a slice of a string would keep its whole request alive.
  const large = { calls: 100, promptBytes: 500_000, models: 100 };
  const soak = await soakCalls({ stages: [warmUp, many, large], loopbackShare: 0.1, seed: 7 });
  expectExact(soak);
  const [start, afterMany, afterLarge] = soak.memory.map(({ held }) => held);
  // The engine is still compiling, which costs up to 500 bytes a call. Keeping a call's two scopes adds 1,400.
  expect((afterMany - start) / many.calls).toBeLessThan(1000);
  expect(afterLarge - afterMany).toBeLessThan(5 * large.promptBytes);
});

test('streams that are open at once are counted exactly', async () => {
  const soak = await soakStreams({ count: 200, watched: true });
  expect(soak.peakOpen).toBeGreaterThanOrEqual(200);
  expectExact(soak);
});
