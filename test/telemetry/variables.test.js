import { expect, test } from 'vitest';
import { CALL, ourLines, setUp, sinkForTest } from './set-up.js';

const paths = (sink) => [...new Set(sink.requests.map((request) => request.path))].sort();
const NO_ENDPOINT = { OTEL_EXPORTER_OTLP_ENDPOINT: '' };
const COUNT_WORKERS = `
  const { Worker } = await import('node:worker_threads');
  process.on('exit', () => console.log('workers started:', new Worker('', { eval: true, execArgv: [] }).threadId - before - 1));
  const before = new Worker('', { eval: true, execArgv: [] }).threadId;
`;

test('by default both signals go as protobuf, and each process has its own instance id', async () => {
  const { sink, run } = await setUp();
  const env = { OTEL_SERVICE_NAME: 'shop', OTEL_RESOURCE_ATTRIBUTES: 'deployment.environment.name=test' };
  const results = await Promise.all([run('await ask();', { env }), run('await ask();', { env })]);

  expect(results.map(({ stdout, stderr }) => stdout + stderr)).toEqual(['', '']);
  expect(paths(sink)).toEqual(['/v1/metrics', '/v1/traces']);
  expect(sink.requests[0].headers['content-type']).toBe('application/x-protobuf');
  expect(sink.spans[0].resource).toMatchObject({ 'service.name': 'shop', 'deployment.environment.name': 'test' });
  const instances = (items) => new Set(items.map(({ resource }) => resource['service.instance.id']));
  expect(instances(sink.spans).size).toBe(2);
  expect(instances(sink.points())).toEqual(instances(sink.spans));
});

test('protocol, headers, compression and temporality apply', async () => {
  const { sink, run } = await setUp();
  const env = {
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_EXPORTER_OTLP_HEADERS: 'x-team=search',
    OTEL_EXPORTER_OTLP_COMPRESSION: 'gzip',
    OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE: 'delta',
  };
  await run('await ask(); await flush(); await ask(); await ask(); await flush();', { env });

  for (const { headers } of sink.requests) {
    expect(headers).toMatchObject({
      'content-type': 'application/json',
      'content-encoding': 'gzip',
      'x-team': 'search',
    });
  }
  expect(sink.spansNamed(CALL)).toHaveLength(3);
  expect(sink.points('ratewatch.attempts')).toMatchObject([{ temporality: 'delta', value: 3 }]);
  expect(sink.points('ratewatch.call.duration')).toMatchObject([{ temporality: 'delta', count: 3 }]);
});

test('gRPC delivers both signals', async () => {
  const { sink, run } = await setUp({ sink: { grpc: true } });
  await run('await ask(); await flush();');
  expect(sink.spansNamed(CALL)).toHaveLength(1);
  expect(sink.total('ratewatch.calls')).toBe(1);
});

test('a running app exports on the intervals that are set', async () => {
  const { sink, start } = await setUp();
  const env = { OTEL_METRIC_EXPORT_INTERVAL: '100', OTEL_BSP_SCHEDULE_DELAY: '50' };
  start('await ask(); await nextLine();', { env });
  await sink.until(
    () => sink.requests.filter(({ path }) => path === '/v1/metrics').length >= 15 && sink.spans.length > 0,
  );
  expect(sink.total('ratewatch.calls')).toBe(1);
});

test('a signal with nothing named is off', async () => {
  const { sink, run } = await setUp();
  const metricsSink = await sinkForTest();
  const diagnostics = { ...NO_ENDPOINT, OTEL_LOG_LEVEL: 'debug' };
  const [traces] = await Promise.all([
    run('await ask();', { env: { ...diagnostics, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${sink.url}/v1/traces` } }),
    run('await ask();', { env: { ...metricsSink.env, OTEL_TRACES_EXPORTER: 'none' } }),
  ]);

  expect(paths(sink)).toEqual(['/v1/traces']);
  expect(paths(metricsSink)).toEqual(['/v1/metrics']);
  // The diagnostics show whatever is handed to an exporter, wherever it would go.
  expect(traces.stderr).toContain(CALL);
  expect(traces.stderr).not.toContain('scopeMetrics');
});

test.each([
  ['nothing named', NO_ENDPOINT],
  ['OTEL_SDK_DISABLED', { OTEL_SDK_DISABLED: 'TRUE' }],
])('with %s no worker starts, and the summary is printed instead', async (_, env) => {
  const { sink, run } = await setUp();
  const { stdout, stderr } = await run(`${COUNT_WORKERS} await agent('summed', ask); await flush();`, { env });
  expect(stdout).toContain('workers started: 0');
  expect(stderr).toContain('summed');
  expect(sink.requests).toEqual([]);
});

test('the worker starts with the first model request, and not for other requests', async () => {
  const { simulator, start, run } = await setUp();
  const idle = await run(`${COUNT_WORKERS} await fetch(urls.openai + '/models'); await flush();`);
  expect(idle.stdout).toContain('workers started: 0');

  const held = simulator.hold('first');
  const app = start(`process.on('worker', () => console.log('started')); await ask('first');`);
  await Promise.all([held.arrived, app.printed('started')]);
});

test('variables that the app sets before its first call apply, as with dotenv', async () => {
  const { sink, run } = await setUp();
  const source = `process.env.OTEL_EXPORTER_OTLP_ENDPOINT = '${sink.url}'; process.env.OTEL_SERVICE_NAME = 'late'; await ask();`;
  const { stderr } = await run(source, { env: NO_ENDPOINT });
  expect(sink.spansNamed(CALL)).toMatchObject([{ resource: { 'service.name': 'late' } }]);
  expect(stderr).toBe('');
});

test('the console exporters print, even at exit', async () => {
  const { run } = await setUp();
  const env = { ...NO_ENDPOINT, OTEL_TRACES_EXPORTER: 'console', OTEL_METRICS_EXPORTER: 'console' };
  const { stdout } = await run('await ask(); process.exit(0);', { env });
  expect(stdout).toContain(`name: '${CALL}'`);
  expect(stdout).toContain(`name: 'ratewatch.calls'`);
});

test('Prometheus can scrape, and Zipkin is sent to', async () => {
  const { sink, start } = await setUp();
  const placeholder = await sinkForTest();
  await placeholder.close();
  const env = {
    OTEL_METRICS_EXPORTER: 'prometheus',
    OTEL_EXPORTER_PROMETHEUS_HOST: '127.0.0.1',
    OTEL_EXPORTER_PROMETHEUS_PORT: String(placeholder.port),
    OTEL_TRACES_EXPORTER: 'zipkin',
    OTEL_EXPORTER_ZIPKIN_ENDPOINT: `${sink.url}/api/v2/spans`,
  };
  await start(`await ask(); await flush(); console.log('ready'); await nextLine();`, { env }).printed('ready');

  expect(await (await fetch(`${placeholder.url}/metrics`)).text()).toMatch(/^ratewatch_attempts_total\{.*\} 1$/m);
  expect(paths(sink)).toEqual(['/api/v2/spans']);
  expect(sink.text()).toContain(CALL);
});

test('a wrong variable is named once, and what is right still works', async () => {
  const { sink, run } = await setUp();
  const env = {
    OTEL_EXPORTER_OTLP_METRICS_ENDPOINT: `127.0.0.1:${sink.port}`,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'smoke',
    OTEL_TRACES_EXPORTER: 'otlp, pigeon',
    OTEL_BSP_SCHEDULE_DELAY: 'soon',
    OTEL_TRACES_SAMPLER: 'sometimes',
  };
  const { stderr } = await run('await ask();', { env });
  expect(
    ourLines(stderr)
      .map((line) => line.split(' ')[1])
      .sort(),
  ).toEqual(Object.keys(env).sort());
  expect(paths(sink)).toEqual(['/v1/traces']);
});
