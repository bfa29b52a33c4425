// One file, since all of these share one installation.
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { IMPORT, REQUIRE, setUpHost, WORK, WORK_CJS, WORK_RESULT } from '../../hosts/support.js';
import { CALL } from '../../telemetry/set-up.js';
import { startAgent } from './datadog-agent.js';
import { HOSTS, hostFolder, installHosts } from './installed.js';
import { buildNextApp, INSTRUMENTATION } from './next-app.js';
import { INSTALL_TIMEOUT_MS } from './packing.js';

const PRINT = `work('main').then(console.log);`;
const BUILD_TIMEOUT_MS = 600_000;

beforeAll(installHosts, INSTALL_TIMEOUT_MS);

describe('tsx', () => {
  const TSX = ['--import', 'tsx'];
  const typed = `${WORK} enum Name { Main = 'main' } work(Name.Main).then(console.log);`;

  test.for([
    ['an ES module, before us', 'app.mts', [...TSX, ...IMPORT]],
    ['an ES module, after us', 'app.mts', [...IMPORT, ...TSX]],
    ['CommonJS, before us', 'app.ts', [...TSX, ...IMPORT]],
    ['CommonJS, after us', 'app.ts', [...IMPORT, ...TSX]],
    ['its own command', 'app.mts', [join(HOSTS, 'node_modules/tsx/dist/cli.mjs'), ...IMPORT]],
  ])('%s', async ([, name, nodeArgs]) => {
    const { compare, expectWork } = await setUpHost();
    const files = { [name]: typed, 'package.json': '{ "type": "commonjs" }' };
    const app = await compare(files, { cwd: hostFolder(), nodeArgs }, { cwd: hostFolder(), nodeArgs: TSX });
    expect(app.stdout).toBe(`${WORK_RESULT}\n`);
    expectWork(['main']);
  });
});

describe('dd-trace', () => {
  const FOR_ESM = ['--import', 'dd-trace/initialize.mjs'];
  const FOR_CJS = ['--require', 'dd-trace/init'];
  const esm = { 'app.mjs': WORK + PRINT };
  const cjs = { 'app.cjs': WORK_CJS + PRINT };

  test.for([
    ['an ES module, before us', esm, FOR_ESM, [...FOR_ESM, ...IMPORT]],
    ['an ES module, after us', esm, FOR_ESM, [...IMPORT, ...FOR_ESM]],
    ['CommonJS, before us', cjs, FOR_CJS, [...FOR_CJS, ...REQUIRE]],
    ['CommonJS, after us', cjs, FOR_CJS, [...REQUIRE, ...FOR_CJS]],
  ])('keeps all its spans in %s', async ([, files, alone, together]) => {
    const [{ compare, expectWork }, without, beside] = await Promise.all([setUpHost(), startAgent(), startAgent()]);
    const app = await compare(
      files,
      { cwd: hostFolder(), nodeArgs: together, env: beside.env },
      { cwd: hostFolder(), nodeArgs: alone, env: without.env },
    );
    expect(app.stdout).toBe(`${WORK_RESULT}\n`);
    expectWork(['main']);
    expect(Object.keys(without.spans())).toEqual(expect.arrayContaining(['openai.request', 'http.request']));
    // How many connections get opened is a matter of timing.
    const requests = (agent) => Object.entries(agent.spans()).filter(([name]) => name.endsWith('.request'));
    expect(requests(beside).sort()).toEqual(requests(without).sort());
  });
});

test("sinon's fake clock holds no timer of ours, and stops neither a flush nor a SIGTERM handler", async () => {
  const { compare, sink } = await setUpHost();
  const files = {
    'app.mjs': `
      import { agent, flush } from 'ratewatch';
      import OpenAI from 'openai';
      import sinon from 'sinon';
      // Node's own fetch classes need the microtasks that sinon holds back.
      const pump = setInterval(() => clock.runMicrotasks(), 1);
      const { clearInterval } = globalThis;
      const clock = sinon.useFakeTimers();
      const answer = { choices: [{ message: { content: 'mocked' }, finish_reason: 'stop' }] };
      const client = new OpenAI({ baseURL: process.env.BASE_URL, apiKey: 'test', fetch: async () => Response.json(answer) });
      await agent('main', () => client.chat.completions.create({ model: 'gpt-5', messages: [] }));
      clearInterval(pump);
      clock.runMicrotasks();
      process.on('SIGTERM', () => {});
      await flush();
      console.log(clock.countTimers(), process.listenerCount('SIGTERM'));
      clock.runAll();
      console.log(Date.now());`,
  };
  const app = await compare(files, { cwd: hostFolder(), nodeArgs: IMPORT }, { cwd: hostFolder() });
  expect(app).toMatchObject({ code: 0, stdout: '0 1\n0\n' });
  expect(sink.spansNamed(CALL).map((span) => span.attributes['ratewatch.call.outcome'])).toEqual(['ok']);
  for (const span of sink.spans) expect(Math.abs(span.endMs - Date.now())).toBeLessThan(3_600_000);
});

describe('a Next.js production server', { timeout: BUILD_TIMEOUT_MS }, () => {
  const FLAG = { NODE_OPTIONS: IMPORT.join(' ') };
  const instrumented = { 'instrumentation.ts': INSTRUMENTATION };

  test.for([
    ['by NODE_OPTIONS, with everything bundled', { external: [] }, FLAG, false],
    ['by its instrumentation file', { external: ['ratewatch'], files: instrumented }, {}, false],
    [
      'by both, with the SDK left out of the bundle',
      { external: ['ratewatch', 'openai'], files: instrumented },
      FLAG,
      true,
    ],
  ])('%s', async ([, app, env, hooked]) => {
    const [{ variables, expectWork, sink }, start] = await Promise.all([setUpHost(), buildNextApp(app)]);
    async function serve(more) {
      const server = await start({ ...variables, ...more });
      const answers = await Promise.all(['first', 'second'].map((name) => server.post('/work', name)));
      const relayed = (await server.post('/relay')).match(/"content":"[^"]*"|\[DONE\]/g);
      const { code, signal, stderr } = await server.stop();
      return { answers, relayed, code, signal, stderr };
    }
    const bare = await serve({ RATEWATCH_DISABLED: '1' });
    expect(bare.answers).toEqual([WORK_RESULT, WORK_RESULT]);
    expect(await serve(env)).toEqual(bare);
    expectWork(['first', 'second'], { hooked });
    expect(sink.spansNamed('chat relayed').map((span) => span.attributes['ratewatch.call.outcome'])).toEqual(['ok']);
  });
});
