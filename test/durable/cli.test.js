import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startSink } from '../support/otlp-sink.js';
import { runApp, scratchFolder, startApp } from '../support/run-app.js';
import { simulatorForTest } from '../support/simulator.js';
import { CLI, runDlq } from './support.js';

/** A folder whose store has a dead letter for each id. `jobs.mjs` asks the simulator once for each run. */
async function folderWith(simulator, ids) {
  const cwd = scratchFolder();
  writeFileSync(
    join(cwd, 'jobs.mjs'),
    `import { checkpoint, durable } from 'ratewatch';
    import { connect } from '#support/clients.js';
    const { ask } = await connect('fetch', { urls: ${JSON.stringify(simulator.urls)} });
    export const job = durable('job', async (input, { id, attempt }) => {
      await checkpoint('first', () => new Map([['SECRET answer', Buffer.from('hi')]]));
      if (id === 'buggy') throw new TypeError('SECRET message \\x1b[2J');
      await checkpoint('second', () => ask({ prompt: id }));
      if (attempt > 1) console.log('finished ' + id);
    }, { retryDelayMs: 0 });
    if (!process.env.FILLING) setInterval(() => {}, 1000);`,
  );
  const source = `
    import { job } from './jobs.mjs';
    for (const id of ${JSON.stringify(ids)}) await job({ text: 'SECRET input', size: 1n }, { id }).catch(() => {});`;
  expect(await runApp({ cwd, source, env: { FILLING: '1' } })).toMatchObject({ code: 0 });
  return cwd;
}

test('list, show and drop', async () => {
  const simulator = await simulatorForTest({ reply: { quota: 'spend', echo: true } });
  const cwd = await folderWith(simulator, ['spent', 'buggy']);
  const dlq = (...args) => runDlq(args, { cwd });

  const quiet = await Promise.all([dlq('list'), dlq('list', '--json', '--reason', 'ERROR'), dlq('show', 'buggy')]);
  expect(quiet[0].stdout).toMatch(/^2 dead letters\n.*\n +spent +job +second +quota_exhausted \(429\) +1 /);
  expect(JSON.parse(quiet[1].stdout)).toMatchObject([{ id: 'buggy', error: { name: 'TypeError' }, attempts: 1 }]);
  expect(quiet[2].stdout).toMatch(/Error +error, TypeError\n.*Stored +first\n/s);
  expect(quiet.map(({ stdout, stderr }) => stdout + stderr).join()).not.toContain('SECRET');

  const [text, json] = await Promise.all([
    dlq('show', 'buggy', '--content'),
    dlq('show', 'spent', '--content', '--json'),
  ]);
  expect(text.stdout).toMatch(/SECRET message \uFFFD.*SECRET input.*SECRET answer/s);
  const shown = JSON.parse(json.stdout);
  expect(shown).toMatchObject({ input: { size: '1' }, stages: [{ result: [['SECRET answer', { base64: 'aGk=' }]] }] });
  expect(shown.error).not.toHaveProperty('message');

  expect(await dlq('list', 'spent', 'unknown')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('1 dead letter'),
    stderr: 'ratewatch: unknown is not a matching dead letter.\n',
  });
  expect(await dlq('drop')).toMatchObject({ code: 2, stderr: expect.stringContaining('Say which') });
  expect(await dlq('drop', 'spent', 'unknown')).toMatchObject({ code: 1, stdout: 'Dropped 1 dead letter.\n' });
  const elsewhere = await runDlq(['list', '--json', '--store', join(cwd, '.ratewatch/store.db')]);
  expect(JSON.parse(elsewhere.stdout)).toMatchObject([{ id: 'buggy' }]);
});

test('a folder with no store is said to have none, and is left without one', async () => {
  const cwd = scratchFolder();
  const listed = await runDlq(['list', '--json'], { cwd });
  expect(listed).toMatchObject({ code: 0, stdout: '[]\n', stderr: expect.stringContaining('no store in this folder') });
  const replayed = await runDlq(['replay', '--module', 'jobs.js'], { cwd });
  expect(replayed).toMatchObject({ code: 2, stderr: 'ratewatch: cannot find the module jobs.js.\n' });
  expect(existsSync(join(cwd, '.ratewatch'))).toBe(false);
});

test('two replayers at once never run the same entry, and end although the module keeps a timer', async () => {
  const simulator = await simulatorForTest({ reply: { status: 500 } });
  const ids = Array.from({ length: 12 }, (_, n) => `<${n}>`);
  const cwd = await folderWith(simulator, ids);

  // Each has two runs under way before either may finish one.
  let release;
  simulator.setReply({ hold: new Promise((resolve) => (release = resolve)) });
  const args = ['replay', '--module', 'jobs.mjs', '--concurrency', '2'];
  const both = Promise.all([1, 2].map(() => runDlq(args, { cwd, env: { RATEWATCH_PROTECT: '0' } })));
  await simulator.waitFor({}, ids.length + 4);
  release();
  const replayers = await both;
  expect(replayers.map(({ code }) => code)).toEqual([0, 0]);
  expect(replayers[0].stderr).toMatch(/\[\d+\/12\] job <\d+> completed/);
  expect(ids.map((id) => simulator.seen(id).length)).toEqual(ids.map(() => 2));
});

test('a watch waits as long as the provider asked, parks a bug, and ends cleanly on a signal', async () => {
  const simulator = await simulatorForTest();
  simulator.script('limited', { rateLimit: 'tokens', retryAfterMs: 2500 });
  const cwd = await folderWith(simulator, ['buggy', 'limited']);
  const args = ['dlq', 'replay', '--module', 'jobs.mjs', '--watch', '--max-attempts', '2'];
  const watcher = startApp({ file: CLI, preload: null, cwd, args });
  await watcher.printed('finished limited');
  watcher.child.kill('SIGTERM');
  const { code, stdout, stderr } = await watcher.finished;
  expect({ code, stdout }).toEqual({ code: 0, stdout: 'finished limited\nReplayed: 1 completed, 1 parked.\n' });
  expect(stderr).toContain('job buggy parked: error (TypeError), after 2 attempts');
  const [refused, retried] = simulator.seen('limited');
  expect(retried.at - refused.at).toBeGreaterThanOrEqual(2500);
});

test('a replay goes through the budget at low priority, and exports the depth that it leaves', async () => {
  const simulator = await simulatorForTest();
  simulator.script('once', { status: 500 });
  const cwd = await folderWith(simulator, ['once', 'buggy']);
  const sink = await startSink();
  onTestFinished(() => sink.close());
  const replayed = await runDlq(['replay', '--module', 'jobs.mjs', '--json'], { cwd, env: sink.env });
  expect(replayed).toMatchObject({ code: 1, stdout: expect.stringContaining('"failed": 1') });
  expect(sink.points('ratewatch.queue.wait', { 'ratewatch.priority': 'low' })).not.toEqual([]);
  expect(sink.total('ratewatch.dead_letters', { 'ratewatch.pipeline.name': 'job' })).toBe(1);
  expect(sink.text()).not.toContain('SECRET');
});
