import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { MODULE_PATCHES } from '../../dist/hooks/module-patches.js';
import { startSink } from '../support/otlp-sink.js';
import { runApp } from '../support/run-app.js';
import { CLI, cli } from './support.js';

/** Runs it in a folder of these files, outside the package and so away from our own SDKs. */
async function doctor({ files = {}, env }) {
  const cwd = mkdtempSync(join(tmpdir(), 'ratewatch-test-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), content);
  }
  return { ...(await cli(['doctor'], { cwd, env })), left: readdirSync(cwd) };
}

async function sinkForTest(options) {
  const sink = await startSink(options);
  onTestFinished(() => sink.close());
  return sink;
}

test('the hooks fit every SDK and framework that we develop against', async () => {
  const { code, stdout } = await cli(['doctor']);
  const fitting = [...stdout.matchAll(/^ {2}ok +(\S+) \S+: its hooks fit$/gm)].map(([, name]) => name);
  expect(fitting, stdout).toEqual([...new Set(MODULE_PATCHES.map(({ name }) => name))]);
  expect(code).toBe(0);
});

test('a sound set-up passes, and nothing is left behind', async () => {
  const sink = await sinkForTest();
  const { code, stdout, left } = await doctor({
    files: { 'ratewatch.yaml': 'protect: shadow\nlog: calls.jsonl\nstore: data/store.db\n' },
    env: { ...sink.env, OTEL_TRACES_SAMPLER: 'always_off' },
  });
  expect(stdout).toMatch(/ok +Settings: ratewatch.yaml is valid; protection is in shadow mode/);
  expect(stdout).toMatch(/ok +Log: .*\n.*\n +ok +Endpoint: .* accepted a test span\n +ok +Store: /);
  expect({ code, left }).toEqual({ code: 0, left: ['ratewatch.yaml'] });
  expect(sink.spans.map(({ name }) => name)).toEqual(['ratewatch doctor']);
});

test('with nothing set, nothing is tried and nothing fails', async () => {
  const { code, stdout, left } = await doctor({});
  expect(stdout.match(/^ {2}off +\w+/gm).map((line) => line.split(/ +/)[2])).toEqual([
    'Log',
    'SDKs',
    'Endpoint',
    'Store',
  ]);
  expect(stdout).toContain('Settings: no ratewatch.yaml here');
  expect({ code, left }).toEqual({ code: 0, left: [] });
});

describe('a failure comes with its fix:', () => {
  const openai = (files) => ({ 'node_modules/openai/package.json': '{"version":"99.0.0"}', ...files });
  const client = 'node_modules/openai/client.mjs';
  test.each([
    [
      'a wrong setting',
      { files: { 'ratewatch.yaml': 'protect: maybe' } },
      /ratewatch.yaml: protect: expected .*\n.*will not start/,
    ],
    ['being disabled', { env: { RATEWATCH_DISABLED: '1' } }, /nothing is watched.\n +Unset/],
    [
      'a log with no folder',
      { env: { RATEWATCH_LOG: 'absent/log' } },
      /cannot be written \(ENOENT\).\n +Set RATEWATCH_LOG/,
    ],
    [
      'a changed class',
      { files: openai({ [client]: 'export class OpenAI {}' }) },
      /openai 99.0.0: our hooks do not fit.*\n +Update whichever of it and ratewatch is older/,
    ],
    ['a moved file', { files: openai({}) }, /openai 99.0.0: our hooks do not fit/],
    ['a broken package', { files: openai({ [client]: 'import "absent"' }) }, /does not load.\n +Install it again/],
    [
      'an endpoint that is no URL',
      { env: { OTEL_EXPORTER_OTLP_ENDPOINT: '127.0.0.1' } },
      /not an http.*\n +Write it in full/,
    ],
    [
      'a file that is no store',
      { files: { db: 'text '.repeat(99) }, env: { RATEWATCH_STORE: 'db' } },
      /failed +Store: .*\n +Set RATEWATCH_STORE/,
    ],
  ])('%s', async (_, setUp, message) => {
    expect(await doctor(setUp)).toMatchObject({ code: 1, stdout: expect.stringMatching(message) });
  });

  test('an endpoint that refuses, without showing its keys', async () => {
    const sink = await sinkForTest();
    sink.answer = 401;
    const env = {
      OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${sink.env.OTEL_EXPORTER_OTLP_ENDPOINT}/v1/traces?key=SECRET`,
      OTEL_EXPORTER_OTLP_HEADERS: 'authorization=SECRET',
    };
    const { code, stdout, stderr } = await doctor({ env });
    expect(code).toBe(1);
    expect(stdout).toMatch(/did not accept a test span \(401\).\n +Check the key/);
    expect(stdout + stderr).not.toContain('SECRET');
  });

  test('an endpoint that never answers', async () => {
    const sink = await sinkForTest();
    sink.answer = 'hang';
    const { stdout } = await doctor({ env: { ...sink.env, OTEL_EXPORTER_OTLP_TIMEOUT: '200' } });
    expect(stdout).toMatch(/did not accept a test span .*\n +Check that a collector is up/);
  });

  test('an old Node', async () => {
    const source = `
      Object.defineProperty(process.versions, 'node', { value: '20.18.3' });
      await import(${JSON.stringify(CLI)});`;
    const { code, stderr } = await runApp({ source, preload: null, args: ['doctor'] });
    expect(code).toBe(2);
    expect(stderr).toContain('Node.js 20.18.3 is not supported. Install Node.js 20.19');
  });
});
