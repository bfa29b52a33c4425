import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { NodeSDK, tracing } from '@opentelemetry/sdk-node';
import { RatewatchInstrumentation } from 'ratewatch/instrumentation';

const processor = new tracing.BatchSpanProcessor(new OTLPTraceExporter());
new NodeSDK({ spanProcessors: [processor], instrumentations: [new RatewatchInstrumentation()] }).start();
globalThis.flushOwnSdk = () => processor.forceFlush();
