import { OTLPExporterBase } from '@opentelemetry/otlp-exporter-base';
import { convertLegacyHttpOptions, createOtlpHttpExportDelegate } from '@opentelemetry/otlp-exporter-base/node-http';
import { ProtobufTraceSerializer, TraceExporterMetricsHelper } from '@opentelemetry/otlp-transformer';
import { ConsoleSpanExporter, type ReadableSpan, type SpanExporter } from '@opentelemetry/sdk-trace-base';
import type { Protocol } from '../../environment.js';
import { loadZipkin, otlpSpanExporter } from '../../exporters.js';
import { printToStdout } from '../printing.js';
import type { LightSpan } from './light-span.js';
import { encodeSpans } from './protobuf.js';

/** OpenTelemetry's OTLP exporter, with its variables, retries and compression, around our encoder. */
function lightSpanExporter(): SpanExporter {
  const options = convertLegacyHttpOptions({}, 'TRACES', 'v1/traces', { 'Content-Type': 'application/x-protobuf' });
  const serializeRequest = (spans: ReadableSpan[]) => encodeSpans(spans as LightSpan[]);
  const serializer = { ...ProtobufTraceSerializer, serializeRequest };
  return new OTLPExporterBase(
    createOtlpHttpExportDelegate(options, serializer, 'otlp_http_span_exporter', TraceExporterMetricsHelper, undefined),
  );
}

/** `makesSpans`: all spans are made in this thread, and none comes from the app's SDK. */
export function createSpanExporter(name: string, protocol: Protocol, makesSpans: boolean): SpanExporter {
  if (name === 'otlp')
    return makesSpans && protocol === 'http/protobuf' ? lightSpanExporter() : otlpSpanExporter(protocol);
  if (name === 'zipkin') return new (loadZipkin().ZipkinExporter)();
  printToStdout();
  return new ConsoleSpanExporter();
}
