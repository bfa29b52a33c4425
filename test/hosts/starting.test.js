import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ROOT, scratchFolder } from '../support/run-app.js';
import { CALL } from '../telemetry/set-up.js';
import { IMPORT, REQUIRE, setUpHost, WORK, WORK_CJS, WORK_RESULT } from './support.js';

const PRINT = `work('main').then(console.log);`;
const instances = (sink) => new Set(sink.spansNamed(CALL).map((span) => span.resource['service.instance.id'])).size;

test.for([
  ['CommonJS', { 'app.cjs': WORK_CJS + PRINT }],
  ['an ES module', { 'app.mjs': WORK + PRINT }],
])('--require watches %s', async ([, files]) => {
  const { compare, expectWork } = await setUpHost();
  expect((await compare(files, { nodeArgs: REQUIRE })).stdout).toBe(`${WORK_RESULT}\n`);
  expectWork(['main']);
});

describe('in place of the flag', () => {
  const FIRST = `import 'ratewatch/register';`;

  test.for([
    ['a first require', { 'app.cjs': `require('ratewatch/register'); ${WORK_CJS} ${PRINT}` }, true],
    ['a first import, on the wire alone', { 'app.mjs': FIRST + WORK + PRINT }, false],
    ['a first import, then the app', { 'start.mjs': `${FIRST} import('./app.mjs');`, 'app.mjs': WORK + PRINT }, true],
  ])('%s', async ([, files, hooked]) => {
    const { compare, expectWork } = await setUpHost();
    const app = await compare(files, {}, { env: { RATEWATCH_DISABLED: '1' } });
    expect(app.stdout).toBe(`${WORK_RESULT}\n`);
    expectWork(['main'], { hooked });
  });
});

test('each cluster worker exports for itself, however it ends', async () => {
  const { compare, expectWork, sink } = await setUpHost();
  const app = await compare({
    'app.mjs': `${WORK}
      import cluster from 'node:cluster';
      import { once } from 'node:events';
      if (cluster.isPrimary) {
        for (const ending of ['disconnect', 'kill']) {
          const worker = cluster.fork({ ENDING: ending });
          const [text] = await once(worker, 'message');
          worker[ending]();
          console.log(text, ...(await once(worker, 'exit')));
        }
      } else process.send(await work(process.env.ENDING));`,
  });
  expect(app.stdout).toBe(`${WORK_RESULT} 0 null\n${WORK_RESULT} null SIGTERM\n`);
  expectWork(['disconnect', 'kill']);
  expect(instances(sink)).toBe(2);
});

describe('child processes', () => {
  const files = {
    'app.mjs': `
      import { execFileSync, fork } from 'node:child_process';
      import { once } from 'node:events';
      console.log(await once(fork('child.mjs', ['forked']), 'exit'));
      execFileSync(process.execPath, ['child.mjs', 'spawned'], { stdio: 'inherit' });
      execFileSync(process.execPath, ['-p', '"elsewhere"'], { stdio: 'inherit', cwd: process.env.ELSEWHERE });`,
    'child.mjs': `${WORK} console.log(await work(process.argv[2]));`,
  };

  test('inherit the flag if they are forked', async () => {
    const { compare, expectWork } = await setUpHost();
    expect((await compare(files)).code).toBe(0);
    expectWork(['forked']);
  });

  test('all inherit NODE_OPTIONS, and a whole path holds in any folder', async () => {
    const { compare, expectWork, sink } = await setUpHost();
    const NODE_OPTIONS = `--import ${JSON.stringify(join(ROOT, 'dist/entries/register.js'))}`;
    expect((await compare(files, { env: { NODE_OPTIONS, ELSEWHERE: '/' } })).code).toBe(0);
    expectWork(['forked', 'spawned']);
    expect(instances(sink)).toBe(2);
  });
});

test('node --watch delivers each run as it restarts the app', async () => {
  const { start, expectWork, sink } = await setUpHost();
  const cwd = scratchFolder();
  // It ends with the watcher, should the test fail and kill that.
  const source = `${WORK} import { name } from './name.mjs';
    await work(name);
    process.on('disconnect', () => process.exit()).stdin.resume();
    console.log(name, 'is up');`;
  const files = { 'app.mjs': source, 'name.mjs': `export let name = 'first';` };
  const app = start(files, { cwd, nodeArgs: [...IMPORT, '--watch'] });
  await app.printed('first is up');
  appendFileSync(join(cwd, 'name.mjs'), `name = 'second';`);
  await app.printed('second is up');
  app.child.kill('SIGTERM');
  await sink.until(() => sink.total('ratewatch.calls') === 4 && sink.spansNamed('invoke_agent second').length > 0);
  expectWork(['first', 'second']);
});

test('node --test gives the same verdicts, and each file exports', async () => {
  const { start, expectWork } = await setUpHost();
  const testFile = (name, expected) => `${WORK}
    import assert from 'node:assert';
    import { test } from 'node:test';
    test('${name}', async () => assert.equal(await work('${name}'), '${expected}'));`;
  const files = { 'a.test.mjs': testFile('passes', WORK_RESULT), 'b.test.mjs': testFile('fails', 'something else') };
  const verdicts = async (flags) => {
    const nodeArgs = [...flags, '--test', '--test-reporter=tap', 'b.test.mjs'];
    const { code, stdout } = await start(files, { nodeArgs }).finished;
    return [code, ...stdout.match(/^(ok|not ok|# (?!duration)).*/gm)];
  };
  const [bare, watched] = await Promise.all([verdicts([]), verdicts(IMPORT)]);
  expect(watched).toEqual(bare);
  expect(watched).toEqual(expect.arrayContaining([1, '# pass 1', '# fail 1']));
  expectWork(['passes', 'fails']);
});
