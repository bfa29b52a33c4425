import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { RatewatchInstrumentation } from '../../dist/entries/instrumentation.js';
import { ROOT, scratchFolder } from '../support/run-app.js';
import { CALL, lineage, PRELOADS, setUp, sinkForTest } from './set-up.js';

const names = (sink) => sink.spans.map((span) => span.name).sort();

/** An app's own SDK, with `tracer` and `inSpan(name, work)`. It exports where the variables say, or else to `url`. */
const ownSdk = ({ instrumentations = '', url } = {}) => `
  import { trace } from '@opentelemetry/api';
  import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
  import { UndiciInstrumentation } from '@opentelemetry/instrumentation-undici';
  import { NodeSDK } from '@opentelemetry/sdk-node';
  import { RatewatchInstrumentation } from 'ratewatch/instrumentation';
  const sdk = new NodeSDK({
    autoDetectResources: false,
    instrumentations: [${instrumentations}],
    ${url ? `traceExporter: new OTLPTraceExporter({ url: '${url}/v1/traces' }), metricReaders: [],` : ''}
  });
  sdk.start();
  ${IN_SPAN}
`;
const IN_SPAN = `const inSpan = (name, work) => trace.getTracer('app').startActiveSpan(name, (span) => work().finally(() => span.end()));`;
const OURS = { instrumentations: 'new RatewatchInstrumentation()' };

function copyOfPackage() {
  const copy = scratchFolder();
  cpSync(join(ROOT, 'dist'), copy, { recursive: true });
  return (entry) => join(copy, 'entries', `${entry}.js`);
}

describe('the instrumentation', () => {
  test("goes through the app's providers, and nests with the app's spans both ways", async () => {
    const { sink, run } = await setUp();
    const source = `${ownSdk(OURS)}
      await inSpan('request', () => agent('helper', () => inSpan('inner', ask)));
      await flush();
      process.exit(0);
    `;
    const { stderr } = await run(source, { preload: null });
    const above = [CALL, 'inner', 'invoke_agent helper', 'request'];
    expect(lineage(sink, sink.spansNamed('POST')[0])).toEqual(['POST', ...above]);
    expect(sink.spans).toHaveLength(5);
    expect(sink.total('ratewatch.attempts', { 'gen_ai.agent.name': 'helper' })).toBe(1);
    expect(stderr).toBe('');
  });

  test('keeps an error anomaly whose trace is not sampled, and can be turned off and on', async () => {
    const { sink, run } = await setUp();
    const source = `const ours = new RatewatchInstrumentation(); ${ownSdk({ instrumentations: 'ours' })}
      const call = callInfo();
      emit(callEvent(call), anomalyEvent({ call }));
      ours.disable(); await ask();
      ours.enable(); await ask();
      await sdk.shutdown();
    `;
    await run(source, { preload: null, env: { OTEL_TRACES_SAMPLER: 'parentbased_always_off' } });
    expect(names(sink)).toEqual(['anomaly truncated_stream']);
    expect(sink.total('ratewatch.calls')).toBe(2);
  });

  test("has the package's version", () => {
    const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
    expect(new RatewatchInstrumentation({ enabled: false }).instrumentationVersion).toBe(version);
  });
});

describe('register-sdk', () => {
  const preload = 'ratewatch/register-sdk';
  const APP_API = 'node_modules/@opentelemetry/api';

  test("nests a tool's request under its agent, gives no request two spans, and exports the app's own", async () => {
    const { simulator, sink, run } = await setUp();
    const source = `
      import { metrics, trace } from '@opentelemetry/api';
      import { connect } from '#support/clients.js';
      ${IN_SPAN}
      const claude = await connect('anthropic', { urls });
      await agent('helper', async () => {
        await ask();
        await claude.ask({ model: 'claude', prompt: 'hello' });
        await inSpan('tool', async () => (await fetch(urls.openai + '/weather')).text());
      });
      metrics.getMeter('app').createCounter('orders').add(2);
      await flush();
      metrics.getMeter('app').createCounter('orders').add(3);
    `;
    const env = { OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE: 'delta' };
    await run(source, { preload, env });
    expect(names(sink)).toEqual(['GET', 'POST', 'POST', 'chat claude', CALL, 'invoke_agent helper', 'tool']);
    expect(lineage(sink, sink.spansNamed('GET')[0])).toEqual(['GET', 'tool', 'invoke_agent helper']);
    expect(sink.points('orders')).toMatchObject([{ value: 5, temporality: 'delta' }]);
    expect(sink.points('http.client.request.duration')).toMatchObject([{ count: 1 }]);
    expect(sink.total('ratewatch.calls')).toBe(simulator.seen('hello').length);
    expect(new Set([...sink.spans, ...sink.points()].map(({ resource }) => resource['service.instance.id'])).size).toBe(
      1,
    );
  });

  test('serves an app whose own copy of the API is newer', async () => {
    const { sink, run } = await setUp();
    const cwd = scratchFolder();
    cpSync(join(ROOT, 'node_modules/opentelemetry-api-newer'), join(cwd, APP_API), { recursive: true });
    const source = `
      import { context, diag, metrics, trace } from '@opentelemetry/api';
      ${IN_SPAN}
      await inSpan('request', () => agent('helper', () => inSpan('tool', async () => (await fetch(urls.openai + '/weather')).text())));
      await ask();
      metrics.getMeter('app').createCounter('orders').add(2);
      context.attach(context.active()).dispose();
      console.log(diag.setLogger({}));
    `;
    expect(await run(source, { preload, cwd })).toMatchObject({ stdout: 'true\n', stderr: '' });
    expect(lineage(sink, sink.spansNamed('GET')[0])).toEqual(['GET', 'tool', 'invoke_agent helper', 'request']);
    expect([sink.total('orders'), sink.total('ratewatch.calls')]).toEqual([2, 1]);
  });

  test.each(['1.99.0', '2.0.0'])('says that it cannot serve an API at %s, and still records calls', async (version) => {
    const { sink, run } = await setUp();
    const cwd = scratchFolder();
    mkdirSync(join(cwd, APP_API), { recursive: true });
    writeFileSync(join(cwd, APP_API, 'package.json'), JSON.stringify({ version }));
    const { stderr } = await run('await ask();', { preload, cwd });
    expect(stderr).toContain(`${version} is too new`);
    expect(names(sink)).toEqual(['POST', CALL]);
  });

  test("nests requests under a framework's agents, whose functions it does not wrap", async () => {
    const { sink, run } = await setUp();
    const source = `
      import { Annotation, START, StateGraph } from '@langchain/langgraph';
      const node = async () => {
        await (await fetch(urls.openai + '/weather')).text();
        await ask();
        return { done: true };
      };
      const state = Annotation.Root({ done: Annotation({ reducer: (_, next) => next }) });
      const graph = new StateGraph(state).addNode('one', node).addNode('two', node).addEdge(START, 'one').addEdge(START, 'two');
      await graph.compile({ name: 'graph' }).invoke({});
    `;
    await run(source, { preload });
    for (const name of ['GET', CALL]) {
      const lineages = sink.spansNamed(name).map((span) => lineage(sink, span));
      expect(lineages.sort()).toEqual(
        ['one', 'two'].map((node) => [name, `invoke_agent ${node}`, 'invoke_workflow graph']),
      );
    }
  });

  test('sends nothing and prints the summary when nothing is named', async () => {
    const { run } = await setUp();
    const env = { OTEL_EXPORTER_OTLP_ENDPOINT: '' };
    const { stderr } = await run(`await agent('summed', ask);`, { preload, env });
    expect(stderr).toContain('summed');
  });
});

test.each([
  ['two copies of the preload', (copy) => ['ratewatch/register', copy('register')]],
  ['two copies of register-sdk', (copy) => ['ratewatch/register-sdk', copy('register-sdk')]],
  ['both preloads', (copy) => ['ratewatch/register', copy('register-sdk'), copy('register')]],
  ['the preload and the instrumentation', (copy) => [copy('register')], ownSdk(OURS)],
])('%s record once', async (_, preloads, sdk) => {
  const { sink, run } = await setUp();
  const nodeArgs = preloads(copyOfPackage()).flatMap((preload) => ['--import', preload]);
  await run(`import 'ratewatch/register'; ${sdk ?? ''} await agent('once', ask); await flush();`, {
    preload: null,
    nodeArgs,
  });
  expect(names(sink)).toEqual(['POST', CALL, 'invoke_agent once']);
  expect(sink.points('ratewatch.attempts')).toMatchObject([{ value: 1 }]);
});

test("beside the preload, an app's own OpenTelemetry keeps all its spans, and ours join its trace", async () => {
  const { sink, run } = await setUp();
  const [watched, bare] = await Promise.all([sinkForTest(), sinkForTest()]);
  const app = ({ url }) => `${ownSdk({ url, instrumentations: 'new UndiciInstrumentation()' })}
    await inSpan('request', () => agent('helper', () => inSpan('inner', ask)));
    await sdk.shutdown();
  `;
  await Promise.all([run(app(watched)), run(app(bare), { preload: null })]);

  const shape = (own) => own.spans.map((span) => lineage(own, span));
  expect(shape(bare)).toHaveLength(3);
  expect(shape(watched)).toEqual(shape(bare));
  const [[request], [inner]] = [watched.spansNamed('request'), watched.spansNamed('inner')];
  expect(sink.spansNamed('invoke_agent helper')).toMatchObject([
    { traceId: request.traceId, parentId: request.spanId },
  ]);
  expect(sink.spansNamed(CALL)).toMatchObject([{ traceId: request.traceId, links: [{ spanId: inner.spanId }] }]);
});

test('beside the preload, Sentry keeps all its spans', async () => {
  const { sink, run } = await setUp();
  const source = `
    import * as Sentry from '@sentry/node';
    const transport = () => ({ send: async () => ({}), flush: async () => true });
    Sentry.init({ dsn: urls.openai.replace('//', '//key@') + '/1', tracesSampleRate: 1, transport });
    Sentry.getClient().on('spanEnd', (span) => console.log(Sentry.spanToJSON(span).name ?? Sentry.spanToJSON(span).description));
    await Sentry.startSpan({ name: 'request' }, () => agent('helper', ask));
    await Sentry.close();
  `;
  const [watched, bare] = await Promise.all([run(source), run(source, { preload: null })]);
  expect(bare.stdout).toMatch(/POST.*\nrequest\n/);
  expect(watched.stdout).toBe(bare.stdout);
  expect(names(sink)).toEqual(['POST', CALL, 'invoke_agent helper']);
});

test.each([
  ['register', 'ratewatch/register', ''],
  ['register-sdk', 'ratewatch/register-sdk', ''],
  ['instrumentation', null, ownSdk(OURS)],
])('nothing private leaves through %s', async (_, preload, sdk) => {
  const { simulator, sink, run } = await setUp();
  simulator.script('MARKER answered', { text: 'MARKER answer' });
  simulator.script('MARKER refused', { status: 400, echo: true });
  const source = `${sdk}
    await agent('helper', async () => {
      await ask('MARKER answered', '?key=MARKER');
      await (await fetch(urls.openai + '/MARKER/tool?token=MARKER')).text();
      const abort = new AbortController();
      const hung = fetch(urls.openai + '/tool?token=MARKER', { signal: abort.signal });
      setImmediate(() => abort.abort(new Error('MARKER reason')));
      await hung.catch(() => {});
      await ask('MARKER refused');
    });
    await step('throws', () => Promise.reject(new Error('MARKER'))).catch(() => {});
    await flush();
  `;
  const env = {
    KEY: 'MARKER',
    OTEL_NODE_RESOURCE_DETECTORS: 'all',
    OTEL_EXPORTER_OTLP_HEADERS: 'authorization=MARKER',
  };
  const options = { preload, env, name: 'MARKER.mjs', args: ['--key=MARKER'], nodeArgs: ['--title=MARKER'] };
  const { stdout, stderr } = await run(source, options);
  expect(sink.spansNamed(CALL)).toHaveLength(2);
  expect(sink.text() + stdout + stderr).not.toContain('MARKER');
});

describe("the app's worker threads", () => {
  /** The app runs itself as each thread, with `workerData` as the thread's name. */
  const withThreads = (inThread, inMain) => `
    import { once } from 'node:events';
    import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
    const spawn = (name) => new Worker(new URL(import.meta.url), { workerData: name });
    if (isMainThread) { ${inMain} } else { ${inThread} }
  `;

  test.each(PRELOADS)('share one exporter under %s', async (preload) => {
    const { simulator, sink, run } = await setUp();
    simulator.script('b', { empty: true });
    const source = withThreads(
      `await agent(workerData, () => ask(workerData)); parentPort.postMessage('done'); for (;;);`,
      `await Promise.all(['a', 'b', 'c'].map(spawn).map((thread) => once(thread, 'message').then(() => thread.terminate())));
       process.exit(0);`,
    );
    const { stderr } = await run(source, { preload });
    expect(
      sink
        .spansNamed('POST')
        .map((span) => lineage(sink, span).at(-1))
        .sort(),
    ).toEqual(['a', 'b', 'c'].map((name) => `invoke_agent ${name}`));
    expect(sink.total('ratewatch.calls')).toBe(3);
    expect(new Set(sink.points().map(({ resource }) => resource['service.instance.id'])).size).toBe(1);
    expect(sink.total('ratewatch.anomalies')).toBe(1);
    expect(stderr.match(/empty_response/g)).toHaveLength(1);
  });

  test.each(PRELOADS)('keep an open agent, even if the main thread never yields, under %s', async (preload) => {
    const { sink, run } = await setUp();
    const source = withThreads(
      `await agent('cut', async () => { await ask(); Atomics.store(workerData, 0, 1); Atomics.notify(workerData, 0); for (;;); });`,
      `const done = new Int32Array(new SharedArrayBuffer(4)); spawn(done); Atomics.wait(done, 0, 0); process.exit(0);`,
    );
    await run(source, { preload });
    expect(lineage(sink, sink.spansNamed(CALL)[0])).toEqual([CALL, 'invoke_agent cut']);
    expect(sink.spansNamed('invoke_agent cut')[0].attributes['ratewatch.scope.result']).toBe('interrupted');
  });

  test('can await flush()', async () => {
    const { sink, start } = await setUp();
    const app = start(withThreads(`await ask(); await flush(); process.kill(process.pid, 'SIGKILL');`, `spawn('a');`));
    expect(await app.finished).toMatchObject({ signal: 'SIGKILL' });
    expect(sink.spansNamed(CALL)).toHaveLength(1);
  });

  test('share one summary', async () => {
    const { run } = await setUp();
    const source = withThreads(`await agent(workerData, ask);`, `spawn('first'); spawn('second');`);
    const { stderr } = await run(source, { env: { OTEL_EXPORTER_OTLP_ENDPOINT: '' } });
    expect(stderr.match(/LLM calls of this process/g)).toHaveLength(1);
    expect(stderr.match(/first|second/g).sort()).toEqual(['first', 'second']);
  });
});
