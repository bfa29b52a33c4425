// Only the exporters that the variables name are loaded. Each reads its endpoint, headers and limits by itself.
import type { PushMetricExporter } from '@opentelemetry/sdk-metrics';
import type { SpanExporter } from '@opentelemetry/sdk-trace-base';
import { requireLazily } from '../platform/require.js';
import type { Protocol } from './environment.js';

const PACKAGE_ENDINGS = { 'http/protobuf': 'proto', 'http/json': 'http', grpc: 'grpc' };

export function otlpSpanExporter(protocol: Protocol): SpanExporter {
  const { OTLPTraceExporter } = requireLazily<typeof import('@opentelemetry/exporter-trace-otlp-http')>(
    `@opentelemetry/exporter-trace-otlp-${PACKAGE_ENDINGS[protocol]}`,
  );
  return new OTLPTraceExporter();
}

export function otlpMetricExporter(protocol: Protocol): PushMetricExporter {
  const { OTLPMetricExporter } = requireLazily<typeof import('@opentelemetry/exporter-metrics-otlp-http')>(
    `@opentelemetry/exporter-metrics-otlp-${PACKAGE_ENDINGS[protocol]}`,
  );
  return new OTLPMetricExporter();
}

export const loadZipkin = () =>
  requireLazily<typeof import('@opentelemetry/exporter-zipkin')>('@opentelemetry/exporter-zipkin');

export const loadPrometheus = () =>
  requireLazily<typeof import('@opentelemetry/exporter-prometheus')>('@opentelemetry/exporter-prometheus');
