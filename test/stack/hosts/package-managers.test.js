// pnpm links each package to its own dependencies alone, and Yarn by default makes no node_modules at all.
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ANSWER, IMPORT, setUpHost, WORK, WORK_CJS, writeFiles } from '../../hosts/support.js';
import { startApp } from '../../support/run-app.js';
import { ourLines, sinkForTest } from '../../telemetry/set-up.js';
import { emptyFolder, INSTALL_TIMEOUT_MS, pack, run } from './packing.js';

const MANAGERS = {
  pnpm: { name: 'pnpm@12.31.0', install: ['install', '--ignore-scripts'], files: () => ({}) },
  yarn: {
    name: '@yarnpkg/cli-dist@4.19.0',
    install: ['install', '--no-immutable'],
    files: (registry) => ({
      'yarn.lock': '',
      '.yarnrc.yml': `enableTelemetry: false\nnpmRegistryServer: ${registry}`,
    }),
  },
};

describe.each(Object.entries(MANAGERS))('installed by %s', (command, { name, install, files }) => {
  const [tools, source, app] = [emptyFolder(), emptyFolder(), emptyFolder()];
  const cwd = join(app.path, 'my app');
  const manager = (...args) => run(cwd, join(tools.path, 'node_modules', '.bin', command), ...args);
  let NODE_OPTIONS;

  beforeAll(async () => {
    await run(writeFiles(tools.path, { 'package.json': '{}' }), 'npm', 'install', name);
    const dependencies = {
      '@opentelemetry/api': '1.10.0',
      openai: '7.83.0',
      ratewatch: `file:${await pack(source.path)}`,
    };
    const registry = await run(tools.path, 'npm', 'config', 'get', 'registry');
    writeFiles(cwd, { 'package.json': JSON.stringify({ dependencies }), ...files(registry) });
    await manager(...install);
    NODE_OPTIONS = (await manager('exec', 'node', '-p', 'process.env.NODE_OPTIONS ?? ""')).trim();
  }, INSTALL_TIMEOUT_MS);

  afterAll(() => [tools, source, app].forEach((folder) => folder.remove()));

  test.each([
    ['app.mjs', WORK],
    ['app.cjs', WORK_CJS],
  ])('%s is hooked and exported', async (file, work) => {
    const { start, expectWork } = await setUpHost();
    const started = start({ [file]: `${work} work('a');` }, { cwd, nodeArgs: IMPORT, env: { NODE_OPTIONS } });
    expect(await started.finished).toMatchObject({ code: 0, stderr: expect.not.stringContaining('ratewatch') });
    expectWork(['a']);
  });

  test('a settings file, protection and the store find what they load late', async () => {
    const { start } = await setUpHost();
    const job = `
      import OpenAI from 'openai';
      import { checkpoint, durable } from 'ratewatch';
      const { completions } = new OpenAI({ baseURL: process.env.BASE_URL, apiKey: 'test' }).chat;
      const ask = () => completions.create({ model: 'gpt-5', messages: [{ role: 'user', content: 'hello' }] });
      console.log((await durable('job', () => checkpoint('ask', ask))(null, { id: '1' })).choices[0].message.content);`;
    const sources = { 'protected.mjs': job, 'protect.yaml': 'protect: true' };
    const env = { NODE_OPTIONS, RATEWATCH_CONFIG: 'protect.yaml' };
    const { stdout, stderr } = await start(sources, { cwd, nodeArgs: IMPORT, env }).finished;
    expect([stdout, ourLines(stderr)]).toEqual([`${ANSWER}\n`, []]);
  });

  test("register-sdk exports the app's own span, by an exporter that the worker loads late", async () => {
    const sink = await sinkForTest({ grpc: true });
    const source = `import { trace } from '@opentelemetry/api'; trace.getTracer('app').startSpan('own').end();`;
    const nodeArgs = ['--import', 'ratewatch/register-sdk'];
    await startApp({ source, cwd, preload: null, nodeArgs, env: { NODE_OPTIONS, ...sink.env } }).finished;
    expect(sink.spans.map((span) => span.name)).toEqual(['own']);
  });

  test('the commands run', async () => {
    expect(await manager('exec', 'ratewatch', 'doctor')).toContain('openai 7.83.0: its hooks fit');
    expect(await manager('exec', 'ratewatch', 'demo')).toContain('retry_absorbed');
  });
});
