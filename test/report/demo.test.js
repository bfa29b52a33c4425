import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startSink } from '../support/otlp-sink.js';
import { ROOT, runApp, scratchFolder } from '../support/run-app.js';
import { CLI } from './support.js';

async function checkDemo(file, args) {
  const sink = await startSink();
  onTestFinished(() => sink.close());
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'ratewatch.yaml'), 'ignore: [{ kind: null_result }]');
  const env = { ...sink.env, RATEWATCH_LOG: 'own.jsonl', RATEWATCH_STORE: 'own.db' };
  const { code, stdout } = await runApp({ file, args: [...args, '--html', 'demo.html'], preload: null, cwd, env });
  expect(code).toBe(0);

  expect(stdout).toMatch(/^ {2}retries alone +\d+ +\d+ +\d+ +[1-9]\d* /m);
  expect(stdout).toMatch(/^ {2}RATEWATCH_PROTECT=1 +60 +0 /m);
  expect(stdout).toContain('5 briefings written, 0 errors');
  const errors = [...stdout.matchAll(/^ {2}error +(\w+_\w+) +(\d+) +(\S+)/gm)].map((row) => row.slice(1).join(' '));
  expect(errors).toEqual([
    'masked_rate_limit 1 briefing/researcher/papers',
    'null_result 1 briefing/fact-checker',
    'orphaned_promise 1 briefing/archiver',
    'swallowed_error 1 briefing/fact-checker',
    'truncated_stream 1 briefing/writer',
  ]);
  expect(stdout).toMatch(/^ {2}researcher +16 +21 +5 +22,608 +3,000 /m);
  expect(stdout).toContain('7 retries that the app never saw');

  expect(readFileSync(join(cwd, 'demo.html'), 'utf8')).toContain('masked_rate_limit');
  expect(readdirSync(cwd).sort()).toEqual(['demo.html', 'ratewatch.yaml']);
  expect(sink.requests).toEqual([]);
}

test("both demos name the failures of an app that reports none, and keep out of the user's set-up", async () => {
  // Side by side, since they mostly wait.
  await Promise.all([checkDemo(join(ROOT, 'examples/demo/run.js'), []), checkDemo(CLI, ['demo'])]);
});
