import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, runApp } from '../support/run-app.js';

test('the document example meets its quota, and finishes on replay without paying twice', async () => {
  const { code, stdout } = await runApp({ file: join(ROOT, 'examples/documents/run.js'), preload: null });
  expect(stdout).toMatch(
    /invoice: done\nminutes: kept for later.*3 dead letters.*Replayed: 3 completed.*No dead letters/s,
  );
  expect(stdout).toMatch(/minutes +ingest +summarise +quota_exhausted \(429\)/);
  expect(stdout).toContain('5 summaries saved, from 15 answered requests.');
  expect(code).toBe(0);
});
