import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ATTRIBUTES, SPAN_ATTRIBUTES } from '../../dist/events/attributes.js';
import { CONVENTION_METRICS, METRICS } from '../../dist/events/metrics.js';
import { ourLines, setUp, UNPIPED } from './set-up.js';

const AGENT = 'gen_ai.agent.name';
const ALL_METRICS = [...Object.values(METRICS), ...Object.values(CONVENTION_METRICS)];
const ONLY_METRICS = { OTEL_TRACES_EXPORTER: 'none' };

test('tokens and requests for each agent equal what the provider served', async () => {
  const { simulator, sink, run } = await setUp({ simulator: { limits: { rpm: 600, tpm: 90_000 } } });
  simulator.script('limited', { rateLimit: 'requests', retryAfterMs: 10 });
  await run(`
    import { connect } from '#support/clients.js';
    const client = await connect('openai', { urls, maxRetries: 2 });
    const work = (name, prompts) => agent(name, () => Promise.all(prompts.map((prompt) => client.ask({ model: name, prompt }))));
    await pipeline('both', () => Promise.all([work('one', ['a', 'b c d e f', 'limited']), work('two', ['a longer prompt'])]));
  `);

  for (const name of ['one', 'two']) {
    const served = simulator.totals(name);
    const tokens = (type) => sink.total('ratewatch.tokens', { [AGENT]: name, 'gen_ai.token.type': type });
    expect([tokens('input'), tokens('output')]).toEqual([served.inputTokens, served.outputTokens]);
    expect(sink.total('ratewatch.attempts', { [AGENT]: name })).toBe(served.requests);
    const conventional = { 'gen_ai.request.model': name, 'gen_ai.token.type': 'input' };
    expect(sink.total('gen_ai.client.token.usage', conventional)).toBe(served.inputTokens);
  }
  const values = (name, attributes) => sink.points(name, attributes).map((point) => point.value);
  expect(values('ratewatch.retries', { [AGENT]: 'one' })).toEqual([1]);
  expect(values('ratewatch.retries', { [AGENT]: 'two' })).toEqual([0]);
  expect(values('ratewatch.calls', { 'ratewatch.call.outcome': 'empty' })).toEqual([0, 0]);
  expect(values('ratewatch.agent.runs', { 'ratewatch.scope.result': 'null' })).toEqual([0, 0]);
  expect(values('ratewatch.limit.size', { 'ratewatch.limit.kind': 'tokens' })).toEqual([90_000, 90_000]);
  expect(sink.total('ratewatch.retry.time')).toBeGreaterThan(0.009);
  expect(sink.points('ratewatch.pipeline.duration')).toMatchObject([{ count: 1, unit: 's' }]);
  const [duration] = sink.points('gen_ai.client.operation.duration', { 'gen_ai.request.model': 'one' });
  expect(duration).toMatchObject({ count: 3, temporality: 'cumulative' });
  expect([duration.bounds[0], duration.bounds.at(-1)]).toEqual([0.01, 81.92]);
});

test('every metric is exported with its declared type, unit and labels', async () => {
  const { sink, run } = await setUp();
  const source = `
    const outer = scopeEvents('pipeline', 'ingest');
    const inner = scopeEvents('agent', 'writer', { parent: outer });
    const { place } = inner;
    const call = callInfo({ place, stream: true });
    const at = Date.now();
    const pool = { pool: 'openai/gpt-5', provider: 'openai', model: 'gpt-5' };
    emit(outer.start, inner.start, attemptEvent(call, { number: 2, usage: { input: 9, cacheRead: 4 }, estimated: { output: 7 } }));
    emit(callEvent(call, { outcome: 'truncated', retryMs: 1500, firstChunkMs: 30 }), inner.end, outer.end);
    emit(anomalyEvent({ call, pool: pool.pool }));
    emit({ type: 'status', at, threadId: 0, calls: [{ ...pool, agent: 'writer', count: 2 }], pipelines: [{ name: 'ingest', count: 3, oldestMs: 4000 }] });
    emit({ type: 'protection', action: 'admitted', at, place, ...pool, waitedMs: 2500, priority: 'low', shadow: true });
    emit({ type: 'fallback', at, place, from: 'a', to: 'b', reason: 'timeout' });
    emit({ type: 'cache', at, place, name: 'classify', result: 'hit' });
    emit({ type: 'dead_letters', at, store: 'store.db', queues: [{ name: 'ingest', depth: 5, oldestAt: at - 60_000 }] });
    emit({ type: 'dropped', at, what: 'bodies', count: 6 });
    await flush();
  `;
  await run(source, { env: ONLY_METRICS });

  for (const { name, type, unit, labels } of ALL_METRICS) {
    const [point] = sink.points(name);
    expect(point, name).toMatchObject({ unit, type: type === 'counter' ? 'sum' : type });
    expect(Object.keys(point.attributes).sort(), name).toEqual(labels.map((label) => ATTRIBUTES[label]).sort());
  }
  expect(sink.total('ratewatch.tokens', { 'ratewatch.token.source': 'estimated' })).toBe(7);
  expect(sink.total('ratewatch.token.parts')).toBe(4);
  expect(sink.total('ratewatch.retry.time')).toBe(1.5);
  expect(sink.total('ratewatch.queue.wait', { 'ratewatch.protection.mode': 'shadow' })).toBe(2.5);
  expect(sink.total('ratewatch.dead_letters')).toBe(5);
  expect(sink.total('ratewatch.dead_letters.oldest_age')).toBeGreaterThanOrEqual(59);
  expect(sink.total('ratewatch.dropped')).toBe(6);
});

test.each(['cumulative', 'delta'])("the worker's %s histograms equal those of the SDK", async (temporality) => {
  const source = `
    for (const durations of [[0, 10, 11, 640, 5000], [20, 9e6]]) {
      for (const endedAt of durations) emit(callEvent(callInfo({ startedAt: 1e12 }), { endedAt: 1e12 + endedAt }));
      await flush();
    }
  `;
  const OWN_SDK = `
    import { NodeSDK } from '@opentelemetry/sdk-node';
    import { RatewatchInstrumentation } from 'ratewatch/instrumentation';
    new NodeSDK({ autoDetectResources: false, instrumentations: [new RatewatchInstrumentation()] }).start();
  `;
  const env = { ...ONLY_METRICS, OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE: temporality };
  const [summed, reference] = await Promise.all(
    [source, OWN_SDK + source].map(async (app) => {
      const { sink, run } = await setUp();
      await run(app, { env });
      const histograms = sink.points().filter(({ type }) => type === 'histogram');
      return histograms.map((point) => ({ ...point, value: point.value.toFixed(6), resource: null, startMs: null }));
    }),
  );
  expect(reference.map(({ count }) => count)).toEqual([7, 7, 7, 7]);
  expect(summed).toEqual(reference);
});

test('the manual names every metric and attribute', () => {
  const manual = readFileSync(new URL('../../docs/telemetry.md', import.meta.url), 'utf8');
  const names = [...ALL_METRICS.map(({ name }) => name), ...Object.values({ ...ATTRIBUTES, ...SPAN_ATTRIBUTES })];
  expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});

test('a limit reading refills as it ages, is scaled to a minute, and is not replaced by an older one', async () => {
  const { sink, run } = await setUp();
  const source = `
    const read = (model, agoMs, ...limits) => emit(attemptEvent(callInfo({ model }), {
      startedAt: Date.now() - agoMs, endedAt: Date.now() - agoMs, limits: limits.map((limit) => ({ kind: 'tokens', ...limit })),
    }));
    const DAY = 86_400_000;
    read('idle', 61_000, { windowMs: 60_000, limit: 1000, remaining: 0 });
    read('halfway', DAY / 2, { windowMs: DAY, limit: 1000, remaining: 0 });
    read('fresh', 0, { windowMs: DAY, limit: 1000, remaining: 10 });
    read('fresh', 5000, { windowMs: DAY, limit: 1000, remaining: 900 });
    read('short', 0, { windowMs: 10_000, limit: 100 }, { windowMs: 60_000, limit: 900 });
    read('unstated', 90_000, { windowMs: 60_000, remaining: 800 });
    read('unstated', 80_000, { windowMs: 60_000, remaining: 3 });
  `;
  await run(source, { env: ONLY_METRICS });

  const gauge = (name, model) => sink.points(`ratewatch.limit.${name}`, { 'gen_ai.request.model': model });
  const left = (model) => gauge('remaining', model)[0].value;
  expect(['idle', 'halfway', 'fresh', 'unstated'].map(left)).toEqual([1000, 500, 10, 800]);
  expect(gauge('size', 'short')).toMatchObject([{ value: 600, attributes: { 'ratewatch.limit.window': 'minute' } }]);
  expect(gauge('size', 'fresh')).toMatchObject([{ attributes: { 'ratewatch.limit.window': 'day' } }]);
  expect(gauge('size', 'unstated')).toEqual([]);
});

test('what is open is summed over threads, and falls to 0 when it ends, its thread dies or the process exits', async () => {
  const { sink, start } = await setUp();
  const source = `
    const status = (threadId, count, at = Date.now()) => emit({
      type: 'status', at, threadId,
      calls: count ? [{ pool: 'p', provider: 'openai', model: 'gpt-5', count }] : [],
      pipelines: count ? [{ name: 'ingest', count, oldestMs: count * 1000 }] : [],
    });
    const show = async (marker) => { await flush(); console.log(marker); await nextLine(); };
    const LATER = Date.now() + 600_000;
    status(0, 2); status(7, 3, LATER); status(8, 100, Date.now() - 6000);
    await show('open');
    status(0, 0); status(7, 0);
    await show('closed');
    status(0, 4);
    await show('again');
    process.exit(0);
  `;
  const app = start(source, { env: ONLY_METRICS });
  const gauges = () =>
    ['calls.active', 'pipelines.open', 'pipelines.oldest_age'].map((name) => sink.points(`ratewatch.${name}`)[0].value);

  for (const [marker, expected] of Object.entries({ open: [5, 5, 3], closed: [0, 0, 0], again: [4, 4, 4] })) {
    await app.printed(marker);
    expect(gauges()).toEqual(expected);
    app.child.stdin.write('\n');
  }
  await app.finished;
  expect(gauges()).toEqual([0, 0, 0]);
});

test('100,000 names stay within the stated series, and totals stay right', async () => {
  const { sink, start } = await setUp();
  const source = `
    for (let index = 0; index < 100_000; index++) {
      const model = index < 2000 ? 'gpt-5' : index < 2010 ? 'late' : 'model ' + index;
      emit(healthyCall({ model, place: { agent: 'agent ' + index } }));
    }
    emit({ type: 'cache', at: Date.now(), place: {}, name: 'last', result: 'hit' });
    await nextLine();
  `;
  const app = start(source, { ...UNPIPED, env: { ...ONLY_METRICS, OTEL_METRIC_EXPORT_INTERVAL: '1000' } });
  await sink.until(() => sink.total('ratewatch.cache.lookups') > 0);
  app.child.stdin.end('\n');
  const { stderr } = await app.finished;

  for (const { name, type } of ALL_METRICS) {
    expect(sink.points(name).length, name).toBeLessThanOrEqual(type === 'histogram' ? 350 : 1550);
  }
  expect(sink.total('ratewatch.calls')).toBe(100_000);
  expect(sink.total('ratewatch.tokens')).toBe(3_000_000);
  expect(sink.total('gen_ai.client.token.usage')).toBe(3_000_000);
  expect(sink.total('ratewatch.attempts', { 'ratewatch.pool': 'openai/gpt-5' })).toBe(2000);
  expect(sink.total('ratewatch.attempts', { 'ratewatch.pool': 'openai/late', [AGENT]: '_other' })).toBe(10);
  expect(sink.points('ratewatch.limit.size', { 'ratewatch.pool': '_other' })).toEqual([]);
  expect(sink.points(undefined, { 'otel.metric.overflow': true })).toEqual([]);
  expect(ourLines(stderr).filter((line) => line.includes('label sets'))).toHaveLength(1);
});
