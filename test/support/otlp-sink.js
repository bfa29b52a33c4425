import { EventEmitter, once } from 'node:events';
import http from 'node:http';
import http2 from 'node:http2';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { decodeProtobuf } from './otlp-schema.js';

const KINDS = [undefined, 'internal', 'server', 'client', 'producer', 'consumer'];
const STATUSES = ['unset', 'ok', 'error'];
const TEMPORALITIES = [undefined, 'delta', 'cumulative'];
const GRPC_PREFIX_BYTES = 5;

function plain(value) {
  if (value.arrayValue) return (value.arrayValue.values ?? []).map(plain);
  return 'intValue' in value ? Number(value.intValue) : Object.values(value)[0];
}

const attributesOf = (owner) =>
  Object.fromEntries((owner.attributes ?? []).map(({ key, value }) => [key, plain(value)]));
const hex = (id) => (id?.length ? id.toString('hex') : undefined);

function* spansOf({ resourceSpans = [] }) {
  for (const group of resourceSpans) {
    const resource = attributesOf(group.resource);
    for (const { scope, spans } of group.scopeSpans) {
      yield* spans.map((span) => ({
        name: span.name,
        kind: KINDS[span.kind],
        traceId: hex(span.traceId),
        spanId: hex(span.spanId),
        parentId: hex(span.parentSpanId),
        startMs: span.startTimeUnixNano / 1e6,
        endMs: span.endTimeUnixNano / 1e6,
        status: STATUSES[span.status?.code ?? 0],
        attributes: attributesOf(span),
        events: (span.events ?? []).map((event) => ({ name: event.name, attributes: attributesOf(event) })),
        links: (span.links ?? []).map((link) => ({ traceId: hex(link.traceId), spanId: hex(link.spanId) })),
        scope: scope.name,
        resource,
      }));
    }
  }
}

function* pointsOf({ resourceMetrics = [] }) {
  for (const group of resourceMetrics) {
    const resource = attributesOf(group.resource);
    for (const metric of group.scopeMetrics.flatMap((scope) => scope.metrics ?? [])) {
      const type = ['sum', 'gauge', 'histogram'].find((name) => metric[name]);
      yield* (metric[type]?.dataPoints ?? []).map((point) => ({
        name: metric.name,
        unit: metric.unit,
        type,
        temporality: TEMPORALITIES[metric[type].aggregationTemporality],
        startMs: point.startTimeUnixNano / 1e6,
        attributes: attributesOf(point),
        value: Number(point.asDouble ?? point.asInt ?? point.sum ?? 0),
        ...(type === 'histogram' && {
          count: Number(point.count),
          bounds: point.explicitBounds,
          buckets: point.bucketCounts.map(Number),
          min: point.min,
          max: point.max,
        }),
        resource,
      }));
    }
  }
}

/** Folds a point into its series: deltas add up, and anything else replaces what came before. */
function fold(series, point) {
  const key = JSON.stringify([point.name, point.resource['service.instance.id'], point.attributes]);
  const before = point.temporality === 'delta' && series.get(key);
  if (!before) return series.set(key, point);
  return series.set(key, { ...point, value: before.value + point.value, count: before.count + point.count });
}

/**
 * Starts a real OTLP receiver on loopback, for protobuf or JSON over HTTP, gzipped or not, or with `grpc` for gRPC.
 * Give an app `sink.env`, and call `sink.close()` at the end. Set `sink.answer` to a status code to refuse requests,
 * to `'hang'` to leave them unanswered or to `'reset'` to drop their connections, and `sink.delayMs` to be slow. Only what
 * was accepted counts as received.
 */
export async function startSink({ port = 0, grpc = false } = {}) {
  const arrivals = new EventEmitter();
  const series = new Map();
  const sockets = new Set();
  const held = [];

  async function receive(request, response) {
    const { headers, url: path } = request;
    const sent = await buffer(request);
    const body = headers['content-encoding'] === 'gzip' ? gunzipSync(sent) : sent;
    const { answer, delayMs } = sink;
    sink.requests.push({ path, headers, body });
    if (answer === 200) keep(path, headers, body);
    arrivals.emit('request');
    if (answer === 'reset') return request.socket.destroy();
    if (answer === 'hang') return held.push(response);
    if (delayMs) await new Promise((resolve) => setTimeout(resolve, delayMs));
    response.writeHead(answer, { 'content-type': headers['content-type'] });
    if (grpc) response.addTrailers({ 'grpc-status': '0' });
    response.end(grpc ? Buffer.alloc(GRPC_PREFIX_BYTES) : undefined);
  }

  function keep(path, headers, body) {
    const message = headers['content-type'].includes('json')
      ? JSON.parse(body)
      : decodeProtobuf(/metrics/i.test(path) ? 'metrics' : 'traces', body.subarray(grpc ? GRPC_PREFIX_BYTES : 0));
    for (const span of spansOf(message)) sink.spans.push(span);
    for (const point of pointsOf(message)) fold(series, point);
  }

  const server = (grpc ? http2 : http).createServer((request, response) =>
    receive(request, response).catch(() => response.destroy()),
  );
  server.on('connection', (socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;

  const sink = {
    url,
    port: server.address().port,
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: url, ...(grpc && { OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }) },
    answer: 200,
    delayMs: 0,
    requests: [],
    spans: [],
    spansNamed: (name) => sink.spans.filter((span) => span.name === name),
    parentOf: (child) => sink.spans.find((span) => span.spanId === child.parentId),
    /** The present state of each series, of one metric or of all, that has these attributes. */
    points: (name, attributes = {}) =>
      [...series.values()].filter(
        (point) =>
          (name === undefined || point.name === name) &&
          Object.entries(attributes).every(([key, value]) => point.attributes[key] === value),
      ),
    /** The sum of those series. A histogram's value is its sum. */
    total: (name, attributes) => sink.points(name, attributes).reduce((sum, point) => sum + point.value, 0),
    /** Every byte that was sent, accepted or not, to search for what must not leak. */
    text: () => sink.requests.map(({ body }) => body.toString('latin1')).join('\n'),
    /** Answers the requests that were left hanging. */
    refuseHeld: (status) => held.splice(0).forEach((response) => response.writeHead(status).end()),
    /** Resolves once `check` holds, trying after each request. */
    async until(check) {
      while (!check()) await once(arrivals, 'request');
    },
    async close() {
      for (const socket of sockets) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
  return sink;
}
