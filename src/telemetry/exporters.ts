// Each exporter reads its endpoint, headers and limits by itself. The rarer ones are loaded only when they are named.
import { OTLPMetricExporter as JsonMetricExporter } from '@opentelemetry/exporter-metrics-otlp-http';
import { OTLPMetricExporter as ProtobufMetricExporter } from '@opentelemetry/exporter-metrics-otlp-proto';
import { OTLPTraceExporter as JsonSpanExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufSpanExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import type { PushMetricExporter } from '@opentelemetry/sdk-metrics';
import type { SpanExporter } from '@opentelemetry/sdk-trace-base';
import { requireLazily } from '../platform/require.js';
import type { Protocol } from './environment.js';

type GrpcSpans = typeof import('@opentelemetry/exporter-trace-otlp-grpc');
type GrpcMetrics = typeof import('@opentelemetry/exporter-metrics-otlp-grpc');
type Zipkin = typeof import('@opentelemetry/exporter-zipkin');
type Prometheus = typeof import('@opentelemetry/exporter-prometheus');

export function otlpSpanExporter(protocol: Protocol): SpanExporter {
  if (protocol === 'http/protobuf') return new ProtobufSpanExporter();
  if (protocol === 'http/json') return new JsonSpanExporter();
  return new (requireLazily<GrpcSpans>('@opentelemetry/exporter-trace-otlp-grpc').OTLPTraceExporter)();
}

export function otlpMetricExporter(protocol: Protocol): PushMetricExporter {
  if (protocol === 'http/protobuf') return new ProtobufMetricExporter();
  if (protocol === 'http/json') return new JsonMetricExporter();
  return new (requireLazily<GrpcMetrics>('@opentelemetry/exporter-metrics-otlp-grpc').OTLPMetricExporter)();
}

export const loadZipkin = () => requireLazily<Zipkin>('@opentelemetry/exporter-zipkin');
export const loadPrometheus = () => requireLazily<Prometheus>('@opentelemetry/exporter-prometheus');
