import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { scratchFolder } from '../support/run-app.js';
import { simulatorForTest } from '../support/simulator.js';
import { call, cli, logText, startCli } from './support.js';

/** A folder with an app.mjs, in which `ask(prompt)` makes a call. The prompt "empty" raises a warning. */
async function project(body) {
  const simulator = await simulatorForTest();
  simulator.script('empty', { empty: true, times: Infinity });
  simulator.script('hang', { hang: true });
  const cwd = scratchFolder();
  const source = `
    const ask = (content = 'Hi') => fetch('${simulator.urls.openai}/chat/completions', {
      method: 'POST',
      body: JSON.stringify({ model: 'gpt-5', messages: [{ role: 'user', content }] }),
    }).then((response) => response.json());
    ${body}`;
  writeFileSync(join(cwd, 'app.mjs'), source);
  return { cwd };
}

test('covers child processes, leaves stdout, arguments and status alone, and leaves no file', async () => {
  const { cwd } = await project(`
    import { execFileSync } from 'node:child_process';
    await ask();
    if (process.argv[2]) {
      execFileSync(process.execPath, ['app.mjs'], { stdio: 'inherit' });
      console.log(process.argv.slice(2).join('|'), process.title);
      process.exitCode = 7;
    }`);
  const env = { TMPDIR: cwd, NODE_OPTIONS: '--title=kept' };
  const { code, stdout, stderr } = await cli(['run', '--', 'node', 'app.mjs', '--html', 'a b'], { cwd, env });
  expect({ code, stdout }).toEqual({ code: 7, stdout: '--html|a b kept\n' });
  expect(stderr).toMatch(/^\n2 LLM calls in 2 requests/);
  expect(readdirSync(cwd)).toEqual(['app.mjs']);
});

test("--fail-on makes a gate, but the command's own failure wins", async () => {
  const options = await project(`await ask('empty'); process.exitCode = process.argv[2];`);
  const gate = (level, status) => cli(['run', '--fail-on', level, 'node', 'app.mjs', status], options);
  const results = await Promise.all([gate('error', '0'), gate('warning', '0'), gate('empty_response', '9')]);
  expect(results.map(({ code }) => code)).toEqual([0, 1, 9]);
  expect(results[1].stderr).toContain('--fail-on found 1 empty_response');
});

test("keeps the user's log, and reports on this run alone", async () => {
  const { cwd } = await project('await ask();');
  writeFileSync(join(cwd, 'calls.jsonl'), logText(call({ outcome: 'timeout' })));
  const { stderr } = await cli(['run', '--html', 'r.html', 'node', 'app.mjs'], {
    cwd,
    env: { RATEWATCH_LOG: 'calls.jsonl' },
  });
  expect(stderr).toContain('1 LLM call in 1 request');
  expect(readFileSync(join(cwd, 'r.html'), 'utf8')).toContain('No call failed');
  expect((await cli(['report', 'calls.jsonl'], { cwd })).stdout).toContain('2 LLM calls');
});

test.each(['SIGINT', 'SIGTERM'])('passes on %s, reports, and dies of it as the command did', async (signal) => {
  const { cwd } = await project('await ask(); setInterval(() => {}, 1000);');
  const { child, finished } = startCli(['run', '--log', 'calls.jsonl', '--', 'node', 'app.mjs'], { cwd });
  await vi.waitFor(() => expect(readFileSync(join(cwd, 'calls.jsonl'), 'utf8')).toContain('"type":"call"'), 60_000);
  child.kill(signal);
  expect(await finished).toMatchObject({ signal, stderr: expect.stringContaining('1 LLM call in 1 request') });
});

test('after Ctrl-C, names the call that was hanging', async () => {
  const { cwd } = await project(`
    import { agent } from 'ratewatch';
    await agent('researcher', () => ask('hang'));`);
  const { child, finished } = startCli(['run', '--log', 'calls.jsonl', '--', 'node', 'app.mjs'], { cwd });
  await vi.waitFor(() => expect(readFileSync(join(cwd, 'calls.jsonl'), 'utf8')).toContain('open_calls'), 60_000);
  child.kill('SIGINT');
  expect((await finished).stderr).toContain('1 call to gpt-5 in researcher had not finished');
});

test('waits for a command that handles the signal', async () => {
  const options = await project(`
    const timer = setInterval(() => {}, 1000);
    process.once('SIGINT', () => ask().then(() => clearInterval(timer)));
    console.log('ready');`);
  const { child, finished, printed } = startCli(['run', '--', 'node', 'app.mjs'], options);
  await printed('ready');
  child.kill('SIGINT');
  expect(await finished).toMatchObject({ code: 0, stderr: expect.stringContaining('1 LLM call in 1 request') });
});

test('a wrong setting is reported once', async () => {
  const { stderr } = await cli(['run', 'node', 'app.mjs'], {
    ...(await project('await ask();')),
    env: { RATEWATCH_STALL_MS: 'soon' },
  });
  expect(stderr.match(/RATEWATCH_STALL_MS/g)).toHaveLength(1);
});

test.each([
  [['run', '--', './absent'], {}, 127, 'cannot start the command (ENOENT)'],
  [['run', '--log', 'absent/log', 'node', '-p', '1'], {}, 2, 'cannot write the log'],
  [['run', '--html', 'absent/page', 'node', '-p', '1'], {}, 2, 'cannot write the page'],
  [['run', '--html', '.', 'node', '-p', '1'], {}, 2, 'cannot write the page'],
  [['run', 'node', '-p', '1'], { RATEWATCH_PROTECT: 'perhaps' }, 2, 'RATEWATCH_PROTECT'],
  [['run', '--fail-on', 'error', 'node', '-p', '1'], { RATEWATCH_DISABLED: '1' }, 2, 'ratewatch is disabled'],
  [['run'], {}, 2, "missing required argument 'command'"],
])('%j runs nothing, and says why', async (args, env, code, message) => {
  expect(await cli(args, { env })).toMatchObject({ code, stdout: '', stderr: expect.stringContaining(message) });
});
