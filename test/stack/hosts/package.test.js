// The package as a user gets it, in a folder with nothing else.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { setUpHost, writeFiles } from '../../hosts/support.js';
import { ROOT } from '../../support/run-app.js';
import { CALL } from '../../telemetry/set-up.js';
import { copySources, emptyFolder, INSTALL_TIMEOUT_MS, pack, run } from './packing.js';

const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));
const tool = (name) => join(ROOT, 'node_modules', '.bin', name);
const { version, exports } = readJson(ROOT, 'package.json');

async function gitUrl(folder) {
  await copySources(folder);
  const git = (...args) => run(folder, 'git', '-c', 'user.name=test', '-c', 'user.email=test@localhost', ...args);
  await git('init');
  await git('add', '.');
  await git('commit', '--no-gpg-sign', '--quiet', '--message', 'Copy the working tree');
  return `git+${pathToFileURL(folder)}`;
}

const CALL_IN_AGENT = `
  const body = JSON.stringify({ model: 'gpt-5', messages: [{ role: 'user', content: 'hello' }] });
  const ask = async () => (await fetch(process.env.BASE_URL + '/chat/completions', { method: 'POST', body })).json();
  const asked = agent('installed', ask);`;
const ESM_APP = `import { agent } from 'ratewatch'; ${CALL_IN_AGENT}`;

const TYPED_APP = `
  import { agent, cached, checkpoint, durable, fallback, flush, pipeline, step } from 'ratewatch';
  import { RatewatchInstrumentation } from 'ratewatch/instrumentation';
  import 'ratewatch/register';
  import 'ratewatch/register-sdk';
  import { startSimulator } from 'ratewatch/testing';

  export async function use(): Promise<[number, string, string, string]> {
    const count = pipeline('p', { stuckMs: 1 }, () => agent('a', { priority: 'high' }, () => step('s', () => 1)));
    const upper = cached('upper', async (text: string) => text.toUpperCase(), { ttlMs: 1 });
    const job = durable('job', (text: string) => checkpoint('upper', () => upper(text)));
    new RatewatchInstrumentation().disable();
    await flush();
    return [count, await job('x', { id: '1' }), await fallback([() => upper('y'), () => 'z']), (await startSimulator()).url];
  }`;

describe.each([
  ['npm pack', pack, '--no-legacy-peer-deps'],
  // As with Yarn, our own ranges alone then choose the versions.
  ['a git URL, with no regard for peers', gitUrl, '--legacy-peer-deps'],
])('installed from %s', (_, prepare, peerRule) => {
  let source, app, cwd;

  beforeAll(async () => {
    [source, app] = [emptyFolder(), emptyFolder()];
    cwd = writeFiles(app.path, { 'package.json': '{ "private": true }' });
    await run(cwd, 'npm', 'install', peerRule, await prepare(source.path));
  }, INSTALL_TIMEOUT_MS);

  afterAll(() => [source, app].forEach((folder) => folder.remove()));

  async function expectOneCall(files, options) {
    const { start, sink } = await setUpHost();
    expect(await start(files, { cwd, ...options }).finished).toMatchObject({ code: 0, stderr: '' });
    expect(sink.spansNamed(CALL).map((span) => sink.parentOf(span).name)).toEqual(['invoke_agent installed']);
    expect(sink.total('ratewatch.tokens')).toBe(15);
  }

  test.each(['ratewatch/register', 'ratewatch/register-sdk'])('%s exports a call', (preload) =>
    expectOneCall({ 'app.mjs': ESM_APP }, { nodeArgs: ['--import', preload] }),
  );

  test('so does the instrumentation', () =>
    expectOneCall({
      'own-sdk.mjs': `
        import { NodeSDK } from '@opentelemetry/sdk-node';
        import { RatewatchInstrumentation } from 'ratewatch/instrumentation';
        const sdk = new NodeSDK({ instrumentations: [new RatewatchInstrumentation()], resourceDetectors: [] });
        sdk.start();
        ${ESM_APP}
        await asked;
        await sdk.shutdown();`,
    }));

  test('so does a CommonJS app under protection', () =>
    expectOneCall(
      { 'app.cjs': `const { agent } = require('ratewatch'); ${CALL_IN_AGENT}` },
      { nodeArgs: ['--require', 'ratewatch/register'], env: { RATEWATCH_PROTECT: '1' } },
    ));

  test('every entry point can be required, and the simulator and the store work', async () => {
    const { start } = await setUpHost();
    const source = `
      for (const entry of ${JSON.stringify(Object.keys(exports))}) require('ratewatch' + entry.slice(1));
      const { checkpoint, durable } = require('ratewatch');
      const serve = async () => {
        const simulator = await require('ratewatch/testing').startSimulator();
        await simulator.close();
        return simulator.totals().requests;
      };
      durable('job', () => checkpoint('serve', serve))(null, { id: '1' }).then(console.log);`;
    expect(await start({ 'all.cjs': source }, { cwd }).finished).toMatchObject({ code: 0, stdout: '0\n', stderr: '' });
  });

  test('its types pass a strict tsc, and catch a mistake', async () => {
    const compilerOptions = {
      strict: true,
      exactOptionalPropertyTypes: true,
      skipLibCheck: false,
      module: 'nodenext',
      noEmit: true,
      types: ['node'],
      typeRoots: [join(ROOT, 'node_modules', '@types')],
    };
    const files = { 'typed.mts': TYPED_APP, 'typed.cts': TYPED_APP };
    writeFiles(cwd, { ...files, 'tsconfig.json': JSON.stringify({ compilerOptions, files: Object.keys(files) }) });
    await run(cwd, tool('tsc'));
    writeFiles(cwd, { 'typed.mts': TYPED_APP.replace(`'high'`, `'urgent'`) });
    await expect(run(cwd, tool('tsc'))).rejects.toThrow('urgent');
  });

  test('npm accepts the Mistral SDK beside it, whose optional peers overlap ours', async () => {
    const plan = await run(cwd, 'npm', 'install', '--dry-run', peerRule, '@mistralai/mistralai@2.7');
    expect(plan).toContain('@mistralai/mistralai');
  });

  test('publint finds nothing', async () => {
    const installed = join(cwd, 'node_modules', 'ratewatch');
    expect(await run(cwd, tool('publint'), installed, '--strict', '--pack', 'false')).toContain('All good');
  });

  test('the command runs', async () => {
    const ratewatch = (...args) => run(cwd, join(cwd, 'node_modules', '.bin', 'ratewatch'), ...args);
    expect(await ratewatch('--version')).toBe(`${version}\n`);
    expect(await ratewatch('demo')).toContain('retry_absorbed');
  });

  test('nothing that it brings needs a compiler or an install script', () => {
    const { packages } = readJson(cwd, 'package-lock.json');
    expect(Object.keys(packages)).toContain('node_modules/libsql');
    // This one comes with OpenTelemetry's SDK. Its script only prints advice, and the other hosts' tests run without it.
    expect(Object.keys(packages).filter((path) => packages[path].hasInstallScript)).toEqual([
      'node_modules/protobufjs',
    ]);
    const files = readdirSync(join(cwd, 'node_modules'), { recursive: true });
    expect(files.filter((file) => file.endsWith('binding.gyp'))).toEqual([]);
  });
});
