import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { describe, expect, test } from 'vitest';
import { ROOT, scratchFolder } from '../support/run-app.js';
import { CALL, ourLines, PRELOADS, setUp, UNPIPED } from './set-up.js';

describe.each(PRELOADS)('%s', (preload) => {
  test.each([
    ['a natural end', 'process.exitCode = 3;', { code: 3 }],
    ['process.exit()', 'process.exit(4);', { code: 4 }],
    ['a crash', `throw new Error('crash');`, { code: 1 }],
    ['SIGTERM', `process.kill(process.pid, 'SIGTERM'); await nextLine();`, { code: null, signal: 'SIGTERM' }],
  ])('delivers on %s, with the status unchanged', async (_, ending, status) => {
    const { sink, start } = await setUp();
    const result = await start(`await agent('open', async () => { await ask(); ${ending} });`, { preload }).finished;
    expect(result).toMatchObject(status);
    expect(sink.spans.map((span) => span.name).sort()).toEqual(['POST', CALL, 'invoke_agent open']);
    expect(sink.total('ratewatch.calls')).toBe(1);
  });
});

test('flush() delivers each time, waits for a slow collector, and alone keeps the process alive', async () => {
  const { sink, start } = await setUp();
  sink.delayMs = 100;
  // The app stops itself after each flush, as Lambda would.
  const app = start(`
    for (const round of [1, 2, 3]) {
      await ask();
      await Promise.all([flush(), flush()]);
      console.log('round', round);
      process.kill(process.pid, 'SIGSTOP');
    }
  `);
  for (const round of [1, 2, 3]) {
    await app.printed(`round ${round}`);
    expect([sink.spansNamed(CALL).length, sink.total('ratewatch.calls')]).toEqual([round, round]);
    const waking = setInterval(() => app.child.kill('SIGCONT'), 50);
    await Promise.race([app.finished, sink.until(() => sink.spansNamed(CALL).length > round)]);
    clearInterval(waking);
  }
  expect(await app.finished).toMatchObject({ code: 0, stderr: '' });
});

test.each([
  ['dead', (sink) => sink.close(), /did not finish within 2 s/],
  ['hung', (sink) => (sink.answer = 'hang'), /did not finish within 2 s/],
  ['refusing', (sink) => (sink.answer = 401), /127\.0\.0\.1:\d+ failed \(status 401\)/],
])('a %s collector does not hold the app, and is reported once', async (_, spoil, report) => {
  const { sink, run } = await setUp();
  await spoil(sink);
  // Were the deadline not kept, these timeouts would outlast the test's.
  const env = { OTEL_EXPORTER_OTLP_TIMEOUT: '600000', OTEL_METRIC_EXPORT_INTERVAL: '600000' };
  const { stdout, stderr } = await run(`await ask(); await flush(); await ask(); console.log('done');`, { env });
  expect(stdout).toBe('done\n');
  expect(ourLines(stderr)).toEqual([expect.stringMatching(report)]);
});

test.each(['cumulative', 'delta'])(
  'the last spans and %s metrics do not wait behind exports that a collector has left hanging',
  async (temporality) => {
    const { sink, start } = await setUp();
    sink.answer = 'hang';
    const env = {
      OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE: temporality,
      OTEL_EXPORTER_OTLP_TIMEOUT: '600000',
      OTEL_METRIC_EXPORT_INTERVAL: '600000',
      OTEL_BSP_MAX_EXPORT_BATCH_SIZE: '2',
    };
    const source = `
      for (let count = 0; count < 4; count++) emit(healthyCall());
      await flush();
      await nextLine();
      await agent('last', ask);`;
    const app = start(source, { env });
    await sink.until(() => sink.requests.length === 5);
    sink.answer = 200;
    app.child.stdin.end('\n');
    await app.finished;
    expect(sink.total('ratewatch.calls', { 'gen_ai.agent.name': 'last' })).toBe(1);
    expect(sink.spans.map((span) => span.name).sort()).toEqual(['POST', CALL, 'invoke_agent last']);
  },
);

test('a burst of 10,000 calls arrives whole, even at a collector that is slower than the app', async () => {
  const { sink, start } = await setUp();
  sink.delayMs = 30;
  start(`for (let count = 0; count < 10_000; count++) emit(healthyCall()); await flush(); await nextLine();`, UNPIPED);
  await sink.until(
    () => sink.total('ratewatch.dropped') > 0 || (sink.spans.length >= 20_000 && sink.total('ratewatch.calls')),
  );
  expect(sink.total('ratewatch.dropped')).toBe(0);
  expect(new Set(sink.spans.map((span) => span.spanId)).size).toBe(20_000);
  expect(sink.total('ratewatch.calls')).toBe(10_000);
});

test('through an outage healthy spans are shed and counted, errors are kept, and counters stay right', async () => {
  const { sink, start } = await setUp();
  const CALLS = 45_000;
  sink.answer = 'hang';
  const source = `
    for (let count = 0; count < ${CALLS}; count++) {
      emit(healthyCall());
      if (count === 5000) emit(anomalyEvent({}));
    }
    await nextLine();
  `;
  const env = {
    OTEL_EXPORTER_OTLP_TIMEOUT: '600000',
    OTEL_METRIC_EXPORT_INTERVAL: '500',
    OTEL_BSP_SCHEDULE_DELAY: '100',
  };
  const app = start(source, { ...UNPIPED, env });
  await new Promise((resolve) => app.child.stderr.once('readable', resolve));
  sink.answer = 200;
  sink.refuseHeld(500);

  const accounted = () => sink.spans.length + sink.total('ratewatch.dropped', { 'ratewatch.dropped.kind': 'spans' });
  await sink.until(() => accounted() >= CALLS * 2 + 1);
  expect(accounted()).toBe(CALLS * 2 + 1);
  expect(sink.total('ratewatch.calls')).toBe(CALLS);
  expect(sink.total('ratewatch.tokens')).toBe(CALLS * 30);
  expect(sink.spansNamed('anomaly truncated_stream')).toHaveLength(1);
  app.child.stdin.end('\n');
  const { stderr } = await app.finished;
  expect(ourLines(stderr).filter((line) => line.includes('collector'))).toEqual([
    expect.stringContaining('more slowly'),
  ]);
});

test('a dead worker is restarted, as a counter reset', async () => {
  const { sink, run } = await setUp();
  const { stderr } = await run(`
    const started = new Promise((resolve) => process.once('worker', resolve));
    await agent('spanning', async () => {
      await ask(); await ask(); await flush();
      await (await started).terminate();
      await ask();
    });
  `);
  expect(sink.spansNamed(CALL)).toHaveLength(3);
  expect(sink.spansNamed('invoke_agent spanning')).toHaveLength(1);
  expect(sink.points('ratewatch.attempts')).toMatchObject([{ value: 1 }]);
  expect(ourLines(stderr)).toEqual([expect.stringContaining('restarted')]);
});

test('a worker that keeps dying is not restarted without end', async () => {
  const { run } = await setUp();
  const { stdout } = await run(`
    const workers = [];
    process.on('worker', (worker) => workers.push(worker));
    for (let round = 0; round < 9; round++) {
      await ask(); await flush();
      await workers.at(-1).terminate();
    }
    console.log(workers.length);
  `);
  expect(stdout).toBe('6\n');
});

describe('a worker that cannot start is reported once, with the fix', () => {
  const SOURCE = `await agent('summed', ask); await ask();`;
  function expectReport({ stderr }, fix) {
    expect(ourLines(stderr).filter((line) => line.includes('worker'))).toEqual([expect.stringContaining(fix)]);
  }

  test.each(['esm', 'cjs'])('bundled as %s', async (format) => {
    const { run } = await setUp();
    const outfile = join(scratchFolder(), format === 'esm' ? 'bundle.mjs' : 'bundle.cjs');
    const entryPoints = [join(ROOT, 'dist/entries/register.js')];
    await build({
      entryPoints,
      outfile,
      format,
      bundle: true,
      platform: 'node',
      packages: 'external',
      logLevel: 'error',
    });
    const result = await run(SOURCE, { preload: outfile });
    expectReport(result, 'mark it external');
    expect(result.stderr).toContain('summed');
  });

  test('with a file missing', async () => {
    const { run } = await setUp();
    const copy = scratchFolder();
    cpSync(join(ROOT, 'dist'), copy, { recursive: true });
    writeFileSync(join(copy, 'telemetry/worker/export.js'), `import 'not-installed';`);
    expectReport(await run(SOURCE, { preload: join(copy, 'entries/register.js') }), 'install it with its dependencies');
  });

  test('without permission', async () => {
    const { run } = await setUp();
    const flags = process.allowedNodeEnvironmentFlags;
    const nodeArgs = [
      flags.has('--permission') ? '--permission' : '--experimental-permission',
      ...(flags.has('--allow-net') ? ['--allow-net'] : []),
      '--allow-fs-read=*',
      ...UNPIPED.nodeArgs,
    ];
    expectReport(await run(SOURCE, { preload: null, nodeArgs }), '--allow-worker');
  });
});
