import { defineConfig } from 'vitest/config';

// Most tests start real processes, so the time limits only catch hangs.
const limits = { testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    projects: [
      { test: { ...limits, name: 'core', include: ['test/**/*.test.js'], exclude: ['test/stack/**'] } },
      { test: { ...limits, name: 'stack', include: ['test/stack/**/*.test.js'] } },
    ],
  },
});
