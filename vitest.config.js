import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

// Most tests start real processes, so the time limits only catch hangs.
const limits = { testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    // They mostly wait on their processes, so one worker would leave even two cores idle.
    maxWorkers: Math.max(availableParallelism() - 1, 2),
    projects: [
      { test: { ...limits, name: 'core', include: ['test/**/*.test.js'], exclude: ['test/stack/**'] } },
      { test: { ...limits, name: 'stack', include: ['test/stack/**/*.test.js'] } },
    ],
  },
});
