import { metrics, trace } from '@opentelemetry/api';
import { NodeSDK } from '@opentelemetry/sdk-node';

/** The set-up that the peers built on OpenTelemetry share. The exporters come from the environment. */
export function startSdk(instrumentations) {
  const sdk = new NodeSDK({ instrumentations, resourceDetectors: [] });
  sdk.start();
  process.once('beforeExit', () => sdk.shutdown());
}

export const flush = () =>
  Promise.all([trace.getTracerProvider().getDelegate().forceFlush(), metrics.getMeterProvider().forceFlush?.()]);

const tracer = trace.getTracer('bench');

export function step(name, work) {
  return tracer.startActiveSpan(name, async (span) => {
    try {
      return await work();
    } finally {
      span.end();
    }
  });
}
