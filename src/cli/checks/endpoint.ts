import { resourceFromAttributes } from '@opentelemetry/resources';
import { AlwaysOnSampler, BasicTracerProvider, type ReadableSpan } from '@opentelemetry/sdk-trace-base';
import {
  destinationOf,
  hasUsableEndpoint,
  otlpEndpoint,
  type Protocol,
  variable,
} from '../../telemetry/environment.js';
import { otlpSpanExporter } from '../../telemetry/exporters.js';
import type { Check } from './check.js';

const subject = 'Endpoint';
const TIMEOUT_MS = '3000';

function testSpan(): ReadableSpan {
  const resource = resourceFromAttributes({ 'service.name': variable('OTEL_SERVICE_NAME') ?? 'ratewatch-doctor' });
  const span = new BasicTracerProvider({ resource, sampler: new AlwaysOnSampler() })
    .getTracer('ratewatch')
    .startSpan('ratewatch doctor');
  span.end();
  return span as unknown as ReadableSpan;
}

/** Resolves to the error, if there is one. */
async function sendTestSpan(protocol: Protocol): Promise<(Error & { code?: unknown }) | undefined> {
  if (!variable('OTEL_EXPORTER_OTLP_TIMEOUT')) process.env.OTEL_EXPORTER_OTLP_TIMEOUT = TIMEOUT_MS;
  const exporter = otlpSpanExporter(protocol);
  try {
    return await new Promise((resolve) =>
      exporter.export([testSpan()], ({ code, error = new Error() }) => resolve(code === 0 ? undefined : error)),
    );
  } finally {
    await exporter.shutdown();
  }
}

/** By its HTTP status, gRPC status or system code. */
function fixFor(code: unknown): string {
  if ([401, 403, 7, 16].includes(code as number)) return 'Check the key in OTEL_EXPORTER_OTLP_HEADERS.';
  if (code === 404 || code === 405) {
    return 'OTEL_EXPORTER_OTLP_ENDPOINT takes a base URL, to which /v1/traces is added; the _TRACES_ one takes a whole URL.';
  }
  if (code === 400 || code === 415)
    return 'Set OTEL_EXPORTER_OTLP_PROTOCOL to what it takes: http/protobuf or http/json.';
  return 'Check that a collector is up there, and its port: 4318 is for HTTP, 4317 for OTEL_EXPORTER_OTLP_PROTOCOL=grpc.';
}

/** Sends one span, and only to an endpoint that the user named: never to the default one. */
export async function checkEndpoint(): Promise<Check> {
  const endpoint = otlpEndpoint('TRACES');
  if (!endpoint) return { status: 'off', subject, text: 'no OTLP endpoint is set for traces, so none was tried' };
  // Only the host is shown, since the rest of the URL may hold a key.
  const host = URL.parse(endpoint.includes('://') ? endpoint : `grpc://${endpoint}`)?.host;
  if (!host || !hasUsableEndpoint('TRACES')) {
    const fix = 'Write it in full, such as OTEL_EXPORTER_OTLP_ENDPOINT=http://localhost:4318.';
    return { status: 'failed', subject, text: 'the OTLP endpoint is not an http:// or https:// URL.', fix };
  }
  const { exporters, protocol } = destinationOf('TRACES');
  if (!exporters.includes('otlp')) {
    return { status: 'off', subject, text: 'OTEL_TRACES_EXPORTER or OTEL_SDK_DISABLED switches it off' };
  }
  const place = `${host} (${protocol})`;
  const error = await sendTestSpan(protocol);
  if (!error) return { status: 'ok', subject, text: `${place} accepted a test span` };
  const text = `${place} did not accept a test span (${String(error.code ?? 'no usable answer')}).`;
  return { status: 'failed', subject, text, fix: fixFor(error.code) };
}
