import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadSettings } from '../../dist/settings/load.js';
import { DEFAULT_SETTINGS } from '../../dist/settings/settings.js';
import { runApp, scratchFolder } from '../support/run-app.js';
import { simulatorForTest } from '../support/simulator.js';

function load(text, env = {}) {
  const file = join(scratchFolder(), 'settings.yaml');
  writeFileSync(file, text);
  const { settings, problems } = loadSettings({ RATEWATCH_CONFIG: file, ...env });
  return { settings, messages: problems.map(({ message }) => message.replace(file, 'FILE')) };
}

const EXAMPLE = `protect: true
stallMs: 5000
limits:
  - { model: 'gemini-*', rpm: 1000, inputTpm: 1000000 }
fallbacks: { gpt-5: [gpt-5-mini] }
ignore: [{ kind: output_limit, agent: titler }]
`;

const EXPECTED = {
  ...DEFAULT_SETTINGS,
  protect: true,
  stallMs: 5000,
  limits: [{ model: 'gemini-*', rpm: 1000, inputTpm: 1_000_000 }],
  fallbacks: { 'gpt-5': ['gpt-5-mini'] },
  ignore: [{ kind: 'output_limit', agent: 'titler' }],
};

test.for([
  ['clean', EXAMPLE],
  ['with CRLF, a byte order mark and blank lines', `\uFEFF\r\n${EXAMPLE.replaceAll('\n', '\r\n\r\n')}`],
  [
    'in other letter cases',
    EXAMPLE.replace('protect: true', 'Protect: YES').replace('rpm', 'RPM').replace('output_limit', 'OUTPUT_LIMIT'),
  ],
  ['in snake case', EXAMPLE.replace('stallMs', 'stall_ms').replace('inputTpm', 'input_tpm')],
  [
    'with grouped digits',
    EXAMPLE.replace('1000000', '1_000_000').replace('rpm: 1000', 'rpm: "1,000"').replace('5000', '5,000'),
  ],
  ['with an exponent', EXAMPLE.replace('1000000', '1e6')],
])('a file %s gives its settings', ([, text]) => {
  expect(load(text)).toEqual({ settings: EXPECTED, messages: [] });
});

test('an empty file, and keys with nothing under them, give the defaults', () => {
  for (const text of ['', '# nothing yet\n', 'limits:\nignore:\n'])
    expect(load(text)).toEqual({ settings: DEFAULT_SETTINGS, messages: [] });
});

test('names that look like numbers stay as written, and anchors can be merged', () => {
  const { settings } = load('limits:\n  - &aws { account: 012345678901 }\n  - { <<: *aws, model: 4.10, rpm: 5 }');
  expect(settings.limits).toEqual([{ account: '012345678901' }, { account: '012345678901', model: '4.10', rpm: 5 }]);
});

test('a switch is not taken for the name of a log', () => {
  expect(load('', { RATEWATCH_LOG: '0' })).toEqual({
    settings: DEFAULT_SETTINGS,
    messages: ['RATEWATCH_LOG: expected a path'],
  });
});

test('a variable wins over the file, and an empty one is unset', () => {
  const { settings } = load(EXAMPLE, { RATEWATCH_PROTECT: ' Shadow\r', RATEWATCH_STALL_MS: '' });
  expect(settings).toMatchObject({ protect: 'shadow', stallMs: 5000 });
});

test.for([
  ['stallMs: soon', 'FILE: stallMs: expected a number of milliseconds above 0'],
  ['protect: maybe', 'FILE: protect: expected 1, 0 or shadow'],
  ['log: true', 'FILE: log: expected a path'],
  ['limits: [{ rpm: -1 }]', 'FILE: limits[0].rpm: expected a whole number above 0'],
  ['log: off', 'FILE: log: expected a path'],
  ['store: ${REDIS_URL}', 'FILE: store: variables are not expanded in this file; set RATEWATCH_STORE'],
  ['stallMs: 5.000', 'FILE: stallMs: expected a number'],
  ['limits: [{ tpm: 30.000 }]', 'FILE: limits[0].tpm: expected a whole number above 0, such as 30000'],
  ['limits: [{ tpm: 30,000 }]', 'FILE: limits[0]: between braces a comma ends a number'],
  ['limits: [{ tpm: 1,000,000 }]', 'FILE: limits[0]: between braces a comma ends a number'],
  ['limits: [{ rpm: 1, rpm: 2 }]', 'Map keys must be unique'],
  ['limits:\n  - model: *', 'A pattern that starts with * needs quotes'],
  ['limits:\n  - model: *-mini', 'A pattern that starts with * needs quotes'],
  ['limits: [gpt-5]', 'FILE: limits[0]: expected keys and values, such as "rpm: 500"'],
  ['ignore: [output_limit]', 'FILE: ignore[0]: expected keys and values, such as "kind: output_limit"'],
  ["protection: { maxRetries: '' }", 'FILE: protection.maxRetries: expected a whole number, 0 or more'],
  ['limits: [{ tmp: 5 }]', 'FILE: limits[0]: not a setting: tmp'],
  ['ignore: [{}]', 'FILE: ignore[0]: expected a kind, an agent or both'],
  ['ignore: [{ kind: typo }]', 'FILE: ignore[0].kind: expected one of retry_absorbed'],
  ['fallbacks: { a: b }', 'FILE: fallbacks.a: expected a list of models'],
  ['stal: 5', 'FILE: stal: not a setting; expected one of log'],
  ['- a list', 'FILE: expected keys and values'],
  ['quiet: true\nstore: "redis://:secret@host', 'FILE: not valid YAML: line 2'],
  [Buffer.from('\uFEFFquiet: true', 'utf16le'), 'FILE: expected UTF-8 text'],
])('%s is named with what was expected', ([text, message]) => {
  const { messages } = load(text);
  expect(messages).toEqual([expect.stringContaining(message)]);
  expect(messages[0]).not.toContain('secret');
});

test('a wrong entry costs only itself', () => {
  const { settings } = load('quiet: true\nstallMs: x\nlimits: [{ model: a, rpm: x }, { model: b, rpm: 5 }]');
  expect(settings).toEqual({ ...DEFAULT_SETTINGS, quiet: true, limits: [{ model: 'b', rpm: 5 }] });
});

describe('at the start', () => {
  function start(text, env, source = `console.log('ran')`) {
    const cwd = scratchFolder();
    writeFileSync(join(cwd, 'ratewatch.yaml'), text);
    return runApp({ source, cwd, env });
  }

  test('a wrong setting is reported, and the app runs', async () => {
    const app = await start('limits: 5', { RATEWATCH_STALL_MS: 'x' });
    expect(app.stdout).toBe('ran\n');
    expect(app.stderr).toContain('ratewatch: ratewatch.yaml: limits: expected a list of limits. It is ignored.');
    expect(app.stderr).toContain('RATEWATCH_STALL_MS: expected a number');
  });

  test.for([
    ['a file that cannot be parsed', 'a: [', {}, 'not valid YAML'],
    ['a file that is not there', '', { RATEWATCH_CONFIG: 'gone.yaml' }, 'gone.yaml: cannot be read (ENOENT)'],
    ['a wrong switch for protection', '', { RATEWATCH_PROTECT: 'yse' }, 'RATEWATCH_PROTECT: expected'],
    ['wrong limits under protection', 'protect: true\nlimits: 5', {}, 'limits: expected'],
    ['a wrong store', 'store: [a]', {}, 'store: expected'],
  ])('%s stops it, with one line', async ([, text, env, message]) => {
    const app = await start(text, env);
    expect([app.code, app.stdout]).toEqual([2, '']);
    expect(app.stderr).toContain(message);
    expect(app.stderr).toMatch(/^ratewatch: .*\. The app was not started\.\n$/);
  });

  test('without an entry point, what needs the settings throws, and the app goes on', async () => {
    const source = `
      import { durable } from 'ratewatch';
      await durable('job', () => 1)().catch((error) => console.log(String(error)));`;
    expect(await runApp({ source, preload: null, env: { RATEWATCH_CONFIG: 'gone.yaml' } })).toMatchObject({
      code: 0,
      stdout: 'SettingsError: gone.yaml: cannot be read (ENOENT).\n',
    });
  });

  test('RATEWATCH_DISABLED patches nothing and reads no file', async () => {
    const source = `console.log(String(fetch).includes('attempt'), Object.hasOwn(process, 'emit'))`;
    expect((await start('', {}, source)).stdout).toBe('true true\n');
    expect(await start('a: [', { RATEWATCH_DISABLED: '1' }, source)).toMatchObject({
      stdout: 'false false\n',
      stderr: '',
    });
  });
});

describe('a variable that the app sets before its first call', () => {
  async function setLate(name) {
    const simulator = await simulatorForTest({ reply: { empty: true } });
    return runApp({
      source: `
        import { connect } from '#support/clients.js';
        process.env.${name} = '1';
        await (await connect('openai', { urls: ${JSON.stringify(simulator.urls)} })).ask();`,
    });
  }

  test('applies', async () => {
    expect(await setLate('RATEWATCH_QUIET')).toMatchObject({ code: 0, stderr: '', calls: [{ outcome: 'empty' }] });
    expect(await setLate('RATEWATCH_DISABLED')).toMatchObject({ code: 0, stderr: '', events: [] });
  });

  test('is reported if it came too late', async () => {
    expect((await setLate('RATEWATCH_PROTECT')).stderr).toContain('RATEWATCH_PROTECT was set after the start');
  });
});
