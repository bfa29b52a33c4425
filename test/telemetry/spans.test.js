import { expect, test } from 'vitest';
import { CALL, lineage, setUp } from './set-up.js';

test('a real SDK call is a span under its scopes, with a child for each attempt and anomaly', async () => {
  const { simulator, sink, run } = await setUp({ simulator: { limits: { rpm: 600, tpm: 90_000 } } });
  const usage = { input: 30, output: 12, cacheRead: 8, reasoning: 4 };
  simulator.script('retried', { rateLimit: 'tokens', times: 2, retryAfterMs: 20 }, { usage });
  await run(`
    import { connect } from '#support/clients.js';
    const client = await connect('openai', { urls, maxRetries: 2 });
    await pipeline('ingest', () => agent('researcher', () => step('search', () =>
      client.ask({ model: 'gpt-5', prompt: 'retried', maxTokens: 50 }))));
  `);

  const [call] = sink.spansNamed(CALL);
  const attempts = sink.spansNamed('POST');
  const place = {
    'ratewatch.pipeline.name': 'ingest',
    'gen_ai.agent.name': 'researcher',
    'ratewatch.step.name': 'search',
  };
  const above = [CALL, 'step search', 'invoke_agent researcher', 'invoke_workflow ingest'];
  expect(sink.spans).toHaveLength(8);
  expect(new Set(sink.spans.map((span) => span.traceId)).size).toBe(1);
  expect(attempts.map((span) => lineage(sink, span))).toEqual(Array(3).fill(['POST', ...above]));
  expect(call).toMatchObject({ kind: 'client', status: 'unset', scope: 'ratewatch' });
  expect(call.attributes).toMatchObject({
    ...place,
    'gen_ai.operation.name': 'chat',
    'gen_ai.request.model': 'gpt-5',
    'gen_ai.request.max_tokens': 50,
    'gen_ai.response.finish_reasons': ['stop'],
    'gen_ai.usage.input_tokens': 30,
    'gen_ai.usage.output_tokens': 12,
    'gen_ai.usage.cache_read.input_tokens': 8,
    'gen_ai.usage.reasoning.output_tokens': 4,
    'server.address': '127.0.0.1',
    'ratewatch.call.attempts': 3,
    'ratewatch.call.outcome': 'ok',
  });
  expect(call.attributes).not.toHaveProperty('error.type');

  const column = (name) => attempts.map((span) => span.attributes[name]);
  expect(column('ratewatch.attempt.number')).toEqual([1, 2, 3]);
  expect(column('http.request.resend_count')).toEqual([undefined, 1, 2]);
  expect(column('http.response.status_code')).toEqual([429, 429, 200]);
  expect(column('error.type')).toEqual(['rate_limited', 'rate_limited', undefined]);
  expect(column('ratewatch.retry_after')).toEqual([0.02, 0.02, undefined]);
  expect(attempts.map((span) => span.status)).toEqual(['error', 'error', 'unset']);
  expect(attempts[2].attributes).toMatchObject({
    ...place,
    'ratewatch.limit.requests.limit': 600,
    'ratewatch.limit.tokens.limit': 90_000,
    'ratewatch.limit.tokens.remaining': expect.any(Number),
  });
  expect(attempts[2].startMs).toBeGreaterThan(call.startMs + 30);

  const [anomaly] = sink.spansNamed('anomaly retry_absorbed');
  expect(lineage(sink, anomaly).slice(1)).toEqual(above);
  expect(anomaly.attributes).toMatchObject({
    ...place,
    'ratewatch.anomaly.kind': 'retry_absorbed',
    'ratewatch.anomaly.severity': 'info',
  });
  expect(sink.spansNamed('invoke_workflow ingest')[0].attributes).toEqual({
    'gen_ai.operation.name': 'invoke_workflow',
    'gen_ai.workflow.name': 'ingest',
    'ratewatch.pipeline.name': 'ingest',
    'ratewatch.scope.result': 'ok',
  });
});

test('a cut stream is an error with an estimate, and no usage is invented', async () => {
  const { simulator, sink, run } = await setUp();
  simulator.script('cut', { cut: 'clean' });
  await run(`
    import { connect } from '#support/clients.js';
    const client = await connect('openai', { urls });
    await client.ask({ model: 'gpt-5', prompt: 'cut', stream: true });
    await agent('thrower', () => Promise.reject(new RangeError('private'))).catch(() => {});
  `);

  const [call] = sink.spansNamed(CALL);
  expect(call.status).toBe('error');
  expect(call.attributes).toMatchObject({
    'error.type': 'truncated',
    'gen_ai.request.stream': true,
    'gen_ai.response.finish_reasons': ['error'],
    'gen_ai.response.time_to_first_chunk': expect.any(Number),
    'ratewatch.usage.estimated_input_tokens': expect.any(Number),
    'ratewatch.usage.estimated_output_tokens': expect.any(Number),
  });
  expect(Object.keys(call.attributes).filter((name) => name.startsWith('gen_ai.usage.'))).toEqual([]);
  expect(sink.spansNamed('anomaly truncated_stream')).toMatchObject([{ parentId: call.spanId, status: 'error' }]);
  expect(sink.points('gen_ai.client.token.usage')).toEqual([]);
  expect(sink.points('gen_ai.client.operation.time_to_first_chunk')).toMatchObject([{ count: 1 }]);
  expect(sink.spansNamed('invoke_agent thrower')).toMatchObject([
    { status: 'error', attributes: { 'error.type': 'RangeError' } },
  ]);
});

test('anomalies and children find a parent that is not open yet, or ended long ago', async () => {
  const { sink, run } = await setUp();
  await run(`
    const scope = scopeEvents('agent', 'gone', { result: 'null' });
    const failed = callInfo({ model: 'failed', place: scope.place });
    const stalled = callInfo({ model: 'stalled' });
    emit(scope.start, callEvent(failed, { outcome: 'timeout' }), scope.end);
    emit(anomalyEvent({ kind: 'stalled_stream', severity: 'warning', call: stalled }));
    for (let count = 0; count < 3000; count++) emit(callEvent(callInfo()));
    emit(anomalyEvent({ kind: 'orphaned_promise', call: failed }), anomalyEvent({ kind: 'null_result', place: scope.place }));
    emit(healthyCall({ model: 'late', place: scope.place }), callEvent(stalled));
  `);

  const above = (name) => lineage(sink, sink.spansNamed(name)[0]).slice(1);
  expect(above('anomaly stalled_stream')).toEqual(['chat stalled']);
  expect(above('anomaly orphaned_promise')).toEqual(['chat failed', 'invoke_agent gone']);
  expect(above('anomaly null_result')).toEqual(['invoke_agent gone']);
  expect(above('chat late')).toEqual(['invoke_agent gone']);
  expect([...sink.spansNamed('chat stalled'), ...sink.spansNamed('chat failed')]).toHaveLength(2);
});

test('what protection did is an event on its call', async () => {
  const { sink, run } = await setUp();
  await run(`
    const call = callInfo();
    const about = { at: call.startedAt + 1, place: {}, callId: call.id };
    const admitted = { ...about, type: 'protection', action: 'admitted', pool: 'p', provider: 'openai', model: 'gpt-5' };
    emit({ ...admitted, waitedMs: 1500 }, attemptEvent(call), { ...admitted, waitedMs: 0 });
    emit({ ...about, type: 'fallback', from: 'gpt-5', to: 'mini', reason: 'overloaded', shadow: true }, callEvent(call));
  `);

  expect(sink.spansNamed(CALL)[0].events).toMatchObject([
    { name: 'ratewatch.protection', attributes: { 'ratewatch.protection.waited': 1.5 } },
    {
      name: 'ratewatch.fallback',
      attributes: { 'ratewatch.fallback.to': 'mini', 'ratewatch.protection.mode': 'shadow' },
    },
  ]);
});

test.each([
  ['ratewatch/register', { OTEL_TRACES_SAMPLER: 'always_off' }],
  ['ratewatch/register', { OTEL_TRACES_SAMPLER: 'traceidratio', OTEL_TRACES_SAMPLER_ARG: '0' }],
  ['ratewatch/register-sdk', { OTEL_TRACES_SAMPLER: 'always_off' }],
])('sampling changes no metric and keeps error anomalies: %s %j', async (preload, env) => {
  const { sink, run } = await setUp();
  const source = `
    for (let count = 0; count < 20; count++) emit(healthyCall());
    const call = callInfo();
    emit(callEvent(call), anomalyEvent({ call }), anomalyEvent({ call, kind: 'output_limit', severity: 'warning' }));
  `;
  await run(source, { preload, env });

  expect(sink.spans.map((span) => span.name)).toEqual(['anomaly truncated_stream']);
  expect(sink.total('ratewatch.calls')).toBe(21);
  expect(sink.total('ratewatch.anomalies')).toBe(2);
  expect(sink.total('ratewatch.dropped')).toBe(0);
});

test.each([
  ['parentbased_always_on', ['sampled', 'root']],
  ['parentbased_always_off', ['sampled']],
  ['ALWAYS_ON', ['sampled', 'unsampled', 'root']],
])("the sampler %s treats the app's parent spans as it should", async (sampler, kept) => {
  const { sink, run } = await setUp();
  const source = `
    const outer = (traceFlags) => ({ traceId: 'a'.repeat(32), spanId: 'b'.repeat(16), traceFlags });
    emit(callEvent(callInfo({ model: 'sampled', outer: outer(1) })), callEvent(callInfo({ model: 'unsampled', outer: outer(0) })));
    emit(callEvent(callInfo({ model: 'root', outer: { traceId: 'no id', spanId: 'at all', traceFlags: 0 } })));
  `;
  await run(source, { env: { OTEL_TRACES_SAMPLER: sampler } });
  expect(sink.spans.map((span) => span.name)).toEqual(kept.map((model) => `chat ${model}`));
  expect(sink.spans.map((span) => span.traceId.length)).toEqual(kept.map(() => 32));
});

test('a ratio keeps some of the traces, each of them whole', async () => {
  const { sink, run } = await setUp();
  const env = { OTEL_TRACES_SAMPLER: 'traceidratio', OTEL_TRACES_SAMPLER_ARG: '0.25' };
  await run('for (let count = 0; count < 2000; count++) emit(healthyCall());', { env });
  const calls = sink.spansNamed(CALL);
  // Over seven standard deviations each way.
  expect(Math.abs(calls.length - 500)).toBeLessThan(140);
  expect(sink.spansNamed('POST').map((span) => span.parentId)).toEqual(calls.map((span) => span.spanId));
});

test('the standard limits on attributes apply', async () => {
  const { sink, run } = await setUp();
  const env = {
    OTEL_ATTRIBUTE_COUNT_LIMIT: '9',
    OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT: '2',
    OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT: '4',
  };
  await run('emit(callEvent(callInfo()));', { env });
  expect(sink.spans[0].attributes).toEqual({ 'gen_ai.operation.name': 'chat', 'gen_ai.provider.name': 'open' });
});
