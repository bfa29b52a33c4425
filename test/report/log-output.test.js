import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startSink } from '../support/otlp-sink.js';
import { ROOT, runApp, scratchFolder, startApp } from '../support/run-app.js';
import { simulatorForTest } from '../support/simulator.js';

/** An app in which `ask(prompt)` makes a call on the real SDK. */
async function appWith(body, options) {
  const simulator = await simulatorForTest(options);
  simulator.script('limited', { rateLimit: 'tokens', times: 2 });
  const source = `
    import fs from 'node:fs';
    import OpenAI from 'openai';
    import { agent, flush } from 'ratewatch';
    const client = new OpenAI({ baseURL: '${simulator.urls.openai}', apiKey: 'test' });
    const ask = (content = 'Hi') => client.chat.completions.create({ model: 'gpt-5', messages: [{ role: 'user', content }] });
    ${body}`;
  return { source, cwd: scratchFolder(), env: { RATEWATCH_LOG: 'calls.jsonl', RATEWATCH_QUIET: '1' } };
}

function linesIn(folder, name = 'calls.jsonl') {
  const lines = readFileSync(join(folder, name), 'utf8').split('\n').slice(0, -1);
  // Whether a call is still open at the once-a-second look depends on the machine.
  return lines.map((line) => JSON.parse(line)).filter(({ type }) => type !== 'open_calls');
}
const typesIn = (folder, name) => linesIn(folder, name).map(({ type }) => type);

describe('the log', () => {
  test('holds every attempt with its limits, through process.exit and a change of folder', async () => {
    const body = `await agent('researcher', () => ask('limited')); process.chdir('..'); process.exit(3);`;
    const app = await appWith(body, { limits: { tpm: 9000 } });
    expect(await runApp(app)).toMatchObject({ code: 3, stdout: '', stderr: '' });
    const lines = linesIn(app.cwd);
    expect(typesIn(app.cwd)).toEqual(['scope_start', 'attempt', 'attempt', 'attempt', 'call', 'anomaly', 'scope_end']);
    expect(lines[1]).toMatchObject({ ratewatch: 1, status: 429, agent: 'researcher', failure: { limit: 'tokens' } });
    expect(lines[3]).toMatchObject({ number: 3, outcome: 'ok', limits: [{ kind: 'tokens', limit: 9000 }] });
    expect(lines[4]).toMatchObject({ call: lines[1].call, attempts: 3, limited: 2, hiddenRetries: true });
  });

  test('is written while the process lives, so Ctrl-C loses nothing', async () => {
    const app = await appWith(`await ask(); setInterval(() => {}, 1000);`);
    const { child, finished } = startApp(app);
    await vi.waitFor(() => expect(typesIn(app.cwd)).toEqual(['attempt', 'call']), { timeout: 60_000 });
    child.kill('SIGINT');
    expect((await finished).signal).toBe('SIGINT');
  });

  test('under protection, dates a call from before its wait for budget', async () => {
    const app = await appWith('await Promise.all([ask(), ask(), ask()]);', { limits: { rpm: 2 }, windowMs: 1000 });
    await runApp({ ...app, env: { ...app.env, RATEWATCH_PROTECT: '1' } });
    const last = (type) => linesIn(app.cwd).findLast((line) => line.type === type);
    expect(last('protection').waitedMs).toBeGreaterThan(0);
    expect(last('attempt').delayMs).toBeGreaterThanOrEqual(last('protection').waitedMs - 1);
    expect(last('call').at).toBe(last('attempt').at - last('attempt').delayMs);
  });

  test('follows a rotation', async () => {
    const app = await appWith(`await ask(); await flush(); fs.renameSync('calls.jsonl', 'old.jsonl'); await ask();`);
    await runApp(app);
    expect([typesIn(app.cwd, 'old.jsonl'), typesIn(app.cwd)]).toEqual([
      ['attempt', 'call'],
      ['attempt', 'call'],
    ]);
  });

  test('that cannot be written is reported once, and counts its losses when it can be again', async () => {
    const app = await appWith(`
      for (let n = 0; n < 2; n++) { await ask(); await flush(); }
      fs.mkdirSync('logs');
      await ask();`);
    const { code, stderr } = await runApp({ ...app, env: { ...app.env, RATEWATCH_LOG: 'logs/calls.jsonl' } });
    expect(code).toBe(0);
    expect(stderr).toMatch(/^ratewatch: cannot write the log .*calls\.jsonl \(ENOENT\)[^\n]*\n$/);
    const dropped = linesIn(app.cwd, 'logs/calls.jsonl').filter(({ type }) => type === 'dropped');
    expect(dropped).toMatchObject([{ what: 'log_lines' }]);
    expect(dropped[0].count).toBeGreaterThanOrEqual(4);
  });

  test('on a full disk never harms the app', async () => {
    const app = await appWith(`
      for (let n = 0; n < 2; n++) { await ask(); await flush(); }
      console.log('done');`);
    const fullDisk = `require('node:fs').writeFileSync = () => { throw Object.assign(new Error(), { code: 'ENOSPC' }); };`;
    writeFileSync(join(app.cwd, 'full-disk.cjs'), fullDisk);
    const { code, stdout, stderr } = await runApp({ ...app, nodeArgs: ['--require', './full-disk.cjs'] });
    expect({ code, stdout }).toEqual({ code: 0, stdout: 'done\n' });
    expect(stderr).toMatch(/^ratewatch: cannot write the log .* \(ENOSPC\)[^\n]*\n$/);
  });

  test.each(['esm', 'cjs'])('is written by a preload that is bundled as %s', async (format) => {
    const app = await appWith('ask();');
    const file = join(app.cwd, format === 'esm' ? 'bundle.mjs' : 'bundle.cjs');
    const stdin = { contents: `import 'ratewatch/register';${app.source}`, resolveDir: ROOT };
    await build({ stdin, outfile: file, bundle: true, platform: 'node', format, logLevel: 'silent' });
    await runApp({ ...app, file, preload: null });
    expect(typesIn(app.cwd)).toEqual(['attempt', 'call']);
  });

  test('is not made by a process that calls no model', async () => {
    const app = await appWith('');
    await runApp(app);
    expect(existsSync(join(app.cwd, 'calls.jsonl'))).toBe(false);
  });
});

describe('the exit summary', () => {
  const body = `await agent('researcher', () => ask('limited')); await agent('writer\\u001b[2J', () => ask());`;

  test('gives tokens, requests and hidden retries by agent', async () => {
    const app = await appWith(body, { reply: { usage: { input: 1200, output: 30 } } });
    const { stdout, stderr } = await runApp({ ...app, env: {} });
    expect(stdout).toBe('');
    expect(stderr).toMatch(/^ +1 +3 +2 +2 +1,200 +30 {2}researcher$/m);
    expect(stderr).toMatch(/^ +1 +1 +0 +0 +1,200 +30 {2}writer\uFFFD\[2J$/m);
    expect(stderr).toMatch(/2 retries that the app never saw cost .*\n {2}Anomalies: 1 retry_absorbed\./);
  });

  test('stays short however many agents there are', async () => {
    const app = await appWith(`for (let n = 0; n < 30; n++) await agent('user-' + n, () => ask());`);
    const { stderr } = await runApp({ ...app, env: {} });
    expect(stderr.match(/user-\d+/g)).toHaveLength(20);
    expect(stderr).toMatch(/^ +10 +10 .* \(others\)$/m);
  });

  test('is left out when quiet, when exporting, and when no model was called', async () => {
    const sink = await startSink();
    onTestFinished(() => sink.close());
    const [busy, idle] = [await appWith(body), await appWith(`agent('idle', () => 1);`)];
    const results = [await runApp(busy), await runApp({ ...busy, env: sink.env }), await runApp({ ...idle, env: {} })];
    expect(results.map(({ code, stderr }) => [code, stderr])).toEqual([
      [0, ''],
      [0, ''],
      [0, ''],
    ]);
  });
});
