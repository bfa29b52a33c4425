import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeLog } from '../../bench/report/write-log.js';
import { runApp, scratchFolder } from '../support/run-app.js';
import { simulatorForTest } from '../support/simulator.js';
import { call, CLI, cli, cliJson, HOSTILE, hostileRecords, run, saved, savedLog } from './support.js';

test("the totals of three processes on one log equal the simulator's books", async () => {
  const simulator = await simulatorForTest({ reply: ({ id }) => ({ outputTokens: 1 + (id % 40) }) });
  simulator.script('number 3 ', { rateLimit: 'tokens', times: 4 });
  const log = join(scratchFolder(), 'calls.jsonl');
  const source = `
    import { agent } from 'ratewatch';
    import { connect } from '#support/clients.js';
    const name = process.argv[2];
    const client = await connect(name, { urls: ${JSON.stringify(simulator.urls)}, maxRetries: 5 });
    const ask = (n) => client.ask({ model: name, prompt: 'SECRET number ' + n + ' word'.repeat(n * 9), stream: name === 'anthropic' });
    await agent(name, () => Promise.all(Array.from({ length: 25 }, (_, n) => ask(n))));`;
  const names = ['openai', 'anthropic', 'gemini'];
  await Promise.all(names.map((name) => runApp({ source, args: [name], env: { RATEWATCH_LOG: log } })));

  const report = await cliJson(['report', log]);
  for (const name of names) {
    const { requests, inputTokens, outputTokens, statuses } = simulator.totals(name);
    const limited = statuses[429] ?? 0;
    const agent = report.agents.find(({ agent }) => agent === name);
    expect(agent).toMatchObject({ calls: 25, requests, inputTokens, outputTokens, limited, hiddenRetries: limited });
    expect(report.pools.find(({ models }) => models[0] === name).peakTpm, name).toBe(
      simulator.totals(name).chargedTokens,
    );
  }
  expect(report.totals).toMatchObject({ calls: 75, requests: 79 });
  expect(report.log.skipped).toBe(0);
  expect(readFileSync(log, 'utf8')).not.toMatch(/SECRET|test-key/);
});

test('names stay text in the terminal, the JSON and the page', async () => {
  const log = savedLog(hostileRecords());
  const results = await Promise.all([
    cli(['report', log, '--html', `${log}.html`, '--fail-on', 'error']),
    cli(['report', log, '--json']),
    cli(['plan', log]),
    cli(['plan', log, '--pool', 'absent']),
  ]);
  for (const { stdout, stderr } of results) {
    expect(stdout + stderr).toContain('<script>');
    expect((stdout + stderr).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
  }
  expect(JSON.parse(results[1].stdout).agents[0].agent).toBe(HOSTILE);
  const page = readFileSync(`${log}.html`, 'utf8');
  expect(page).toContain('&#60;script&#62;');
  expect(page).not.toMatch(/<script|<img/);
});

test('--price overrides the list, and a missing price shows as unknown', async () => {
  const usage = { input: 3_000_000, output: 1_000_000, cacheRead: 1_000_000 };
  const log = savedLog([...call({ agent: 'a', attempt: { usage } }), ...call({ agent: 'b', model: 'Our-Own' })]);
  const { stdout } = await cli(['report', log, '--price', 'gpt-5=2,10,0.5']);
  expect(stdout).toMatch(/^ {2}a .* \$14\.50 /m);
  expect(stdout).toMatch(/^ {2}b .* unknown /m);
  expect(stdout).toMatch(/^ {2}Total .* \$14\.50 \+ unknown /m);
  const { totals } = await cliJson(['report', log, '--price', 'gpt-5=0,0', '--price', 'our-own=10000,0']);
  expect(totals.costUsd).toBe(1);
});

test('--fail-on takes kinds, or a severity and all worse', async () => {
  const log = savedLog([{ type: 'anomaly', kind: 'output_limit', severity: 'warning', message: 'cut' }]);
  const gates = { error: 0, Warning: 1, info: 1, null_result: 0, 'null_result, output_limit': 1, fatal: 2 };
  const codes = await Promise.all(Object.keys(gates).map((gate) => cli(['report', log, '--fail-on', gate])));
  expect(codes.map(({ code }) => code)).toEqual(Object.values(gates));
});

test('a terminal gets colour and wrapping, unless NO_COLOR is set', async () => {
  const log = savedLog(call({ outcome: 'rate_limited' }));
  const source = `
    import { WriteStream } from 'node:tty';
    Object.assign(process.stdout, { isTTY: true, columns: 60, hasColors: WriteStream.prototype.hasColors });
    await import(${JSON.stringify(CLI)});`;
  const shown = (env) => runApp({ source, preload: null, args: ['report', log], env: { TERM: 'xterm', ...env } });
  const [coloured, plain] = await Promise.all([shown(), shown({ NO_COLOR: '1' })]);
  expect(coloured.stdout).toContain('\u001b[31merror');
  expect(plain.stdout).not.toContain('\u001b');
  expect(plain.stdout).toContain('at a limit\n');
});

test('an empty log is a report of nothing', async () => {
  const log = saved('');
  const { code, stdout } = await cli(['report', log, '--html', `${log}.html`]);
  expect({ code, stdout }).toEqual({ code: 0, stdout: 'No finished LLM call was recorded.\n' });
  expect(readFileSync(`${log}.html`, 'utf8')).toContain('No finished LLM call was recorded.');
});

test('--html never overwrites a log', async () => {
  const log = savedLog(call());
  const before = readFileSync(log, 'utf8');
  const { code, stderr } = await cli(['report', log, '--html', log]);
  expect([code, readFileSync(log, 'utf8')]).toEqual([2, before]);
  expect(stderr).toContain('would overwrite the log');
});

test('the page stays small for many runs, and shows the failure late in one huge run', async () => {
  const many = join(scratchFolder(), 'many.jsonl');
  writeLog(many, 10_000);
  const [start, end] = run(1, { ms: 9000 });
  const calls = Array.from({ length: 8000 }, (_, at) => call({ at, run: 1, scope: 1 }));
  const huge = savedLog([start, ...calls.flat(), ...call({ at: 8500, run: 1, scope: 1, outcome: 'timeout' }), end]);
  for (const log of [many, huge]) {
    await cli(['report', log, '--html', `${log}.html`]);
    expect(statSync(`${log}.html`).size).toBeLessThan(200_000);
  }
  expect(readFileSync(`${huge}.html`, 'utf8')).toMatch(/no response, timeout.*More than [\d,]+ rows/s);
});

test('every command has help with examples', async () => {
  const commands = [...(await cli(['--help'])).stdout.matchAll(/^ {2}(?!help)([a-z]+) /gm)].map(([, name]) => name);
  expect(commands).toEqual(expect.arrayContaining(['run', 'report', 'plan']));
  for (const help of await Promise.all(commands.map((name) => cli([name, '--help'])))) {
    expect(help).toMatchObject({ code: 0, stdout: expect.stringContaining('$ ratewatch ') });
  }
});
