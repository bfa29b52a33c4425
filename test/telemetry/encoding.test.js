import { ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider } from '@opentelemetry/sdk-trace-base';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Packer, unpack } from '../../dist/telemetry/packing.js';
import { lightTracer } from '../../dist/telemetry/worker/spans/light-tracer.js';
import { encodeSpans } from '../../dist/telemetry/worker/spans/protobuf.js';
import { decodeProtobuf } from '../support/otlp-schema.js';

const SEEDED = { seed: 7, numRuns: 200 };
const text = fc.oneof(fc.string(), fc.string({ unit: 'binary', size: 'large' }));
const number = fc.oneof(fc.maxSafeInteger(), fc.double({ min: -1e15, max: 1e15, noNaN: true })).map((it) => it + 0);
const time = fc.double({ min: 1.7e12, max: 2e12, noNaN: true });
const id = (bytes) =>
  fc.uint8Array({ minLength: bytes, maxLength: bytes }).map((it) => Buffer.from(it).toString('hex'));
const context = fc.record({ traceId: id(16), spanId: id(8), traceFlags: fc.constantFrom(0, 1) });
const all = (fields) => fc.record(fields, { requiredKeys: [] });
const event = (type, always, sometimes = {}) =>
  fc.tuple(fc.record(always), all(sometimes)).map((parts) => Object.assign({ type }, ...parts));
const numbers = (...names) => Object.fromEntries(names.map((name) => [name, number]));
const texts = (...names) => Object.fromEntries(names.map((name) => [name, text]));

test('any events reach the worker as they were, batch after batch', () => {
  const yes = fc.constant(true);
  const place = all({ ...texts('pipeline', 'agent', 'step'), ...numbers('scopeId', 'runId') });
  const usage = all(numbers('input', 'output', 'cacheRead', 'cacheWrite', 'reasoning'));
  const estimated = all(numbers('input', 'output'));
  const failure = all(texts('class', 'code'));
  const call = fc
    .tuple(
      fc.record({ ...numbers('id', 'port'), ...texts('operation', 'provider', 'model', 'host'), stream: fc.boolean() }),
      all({ ...numbers('startedAt', 'askedAt', 'maxTokens'), place, outer: context }),
    )
    .map((parts) => Object.assign({}, ...parts));
  const scope = all({ ...numbers('id', 'parentId', 'startedAt'), ...texts('kind', 'name'), place, outer: context });
  const limit = all({ kind: text, ...numbers('windowMs', 'limit', 'remaining', 'resetMs'), configured: yes });
  const ending = { ...numbers('endedAt', 'status'), ...texts('pool', 'outcome'), failure, usage, estimated };
  const anyEvent = fc.oneof(
    event(
      'attempt',
      { call, charge: all(numbers('requests', 'tokens', 'input_tokens', 'output_tokens')) },
      { ...ending, ...numbers('number', 'startedAt', 'concurrencyLimit'), model: text, limits: fc.array(limit) },
    ),
    event(
      'call',
      { call },
      {
        ...ending,
        ...numbers('attempts', 'retryMs', 'firstChunkMs'),
        ...texts('responseId', 'responseModel'),
        finishReasons: fc.array(text),
        limited: all({ count: number, last: failure }),
        inferred: yes,
        hiddenRetries: yes,
        outlived: yes,
        reasoningOnly: yes,
      },
    ),
    event('scope_start', { scope }),
    event('scope_end', { scope }, { endedAt: number, ...texts('result', 'errorType') }),
    event('anomaly', { call, place, message: text }),
  );
  const packer = new Packer();
  const crosses = (events) => {
    for (const one of events) packer.add(one);
    expect(packer.count).toBe(events.length);
    expect(unpack(structuredClone(packer.take()))).toEqual(events);
  };
  fc.assert(fc.property(fc.array(anyEvent, { size: 'medium' }), crosses), { ...SEEDED, numRuns: 40 });
});

/** Ours writes times as precisely as they were taken, and leaves out a count of 0. */
function meaningOf(bytes) {
  const times = [];
  const text = JSON.stringify(decodeProtobuf('traces', bytes), (key, value) => {
    if (key.endsWith('imeUnixNano')) return void times.push(value);
    return key.startsWith('dropped') && value === 0 ? undefined : value;
  });
  return { text, times };
}

test("any spans are encoded as OpenTelemetry's own encoder would", () => {
  const value = fc.oneof(text, number, fc.boolean(), fc.array(text));
  const name = text.map((it) => `a.${it}`);
  const attributes = fc.dictionary(name, value);
  const span = fc.record({
    start: fc.record(
      { name: text, kind: fc.constantFrom(0, 2), at: time, parent: context, link: context, attributes },
      { requiredKeys: ['name', 'kind', 'at'] },
    ),
    // Enough, at times, to pass the limits on their number.
    more: fc.constantFrom(0, 0, 0, 0, 0, 130),
    events: fc.array(fc.tuple(text, attributes, time), { maxLength: 2 }),
    code: fc.constantFrom(0, 2),
    endedAt: time,
  });
  const agrees = (resource, descriptions) => {
    const spans = [];
    const startSpan = lightTracer(resourceFromAttributes(resource), (ended) => spans.push(ended));
    for (const { start, more, events, code, endedAt } of descriptions) {
      const open = startSpan(start).setStatus({ code });
      for (const one of events) open.addEvent(...one);
      for (let index = 0; index < more; index++) open.setAttribute(`b${index}`, index).addEvent('more', {}, endedAt);
      open.end(endedAt);
    }
    const [ours, theirs] = [encodeSpans(spans), ProtobufTraceSerializer.serializeRequest(spans)].map(meaningOf);
    expect(ours.text).toBe(theirs.text);
    expect(ours.times).toHaveLength(theirs.times.length);
    expect(Math.max(...ours.times.map((it, index) => Math.abs(it - theirs.times[index])))).toBeLessThan(1000);
  };
  fc.assert(fc.property(attributes, fc.array(span, { minLength: 1, maxLength: 4 }), agrees), SEEDED);
});

test.for([
  'OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT=3',
  'OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT=0',
  'OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT=2',
  'OTEL_SPAN_EVENT_COUNT_LIMIT=2',
  'OTEL_SPAN_EVENT_COUNT_LIMIT=0',
])("a span keeps what OpenTelemetry's own would under %s", (setting) => {
  vi.stubEnv(...setting.split('='));
  onTestFinished(() => vi.unstubAllEnvs());
  function kept(span) {
    span.setAttribute('text', 'gpt-5').setAttribute('list', ['length', 'stop']).setAttribute('number', 12345);
    for (const name of ['first', 'second', 'third']) span.addEvent(name, {}, Date.now());
    const { attributes, events, droppedAttributesCount, droppedEventsCount } = span;
    return { attributes, events: events.map(({ name }) => name), droppedAttributesCount, droppedEventsCount };
  }
  const ours = lightTracer(resourceFromAttributes({}), () => {})({ name: 'span', kind: 0, at: Date.now() });
  expect(kept(ours)).toEqual(kept(new BasicTracerProvider().getTracer('theirs').startSpan('span')));
});
