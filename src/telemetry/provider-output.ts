import {
  createNoopMeter,
  metrics,
  type ProxyTracerProvider,
  trace,
  type MeterProvider,
  type TracerProvider,
} from '@opentelemetry/api';
import type { Output, WatchEvent } from '../events/events.js';
import { clearTimeout, setTimeout } from '../platform/clock.js';
import { FLUSH_DEADLINE_MS } from './handover.js';
import { SCOPE_NAME, SCOPE_VERSION } from './identity.js';
import { MetricWriter } from './mapping/metrics.js';
import { TracerSpanWriter } from './mapping/tracer-spans.js';

/** Flushing is no part of the API, but the SDK's providers have it. */
async function flushProvider(provider: object): Promise<void> {
  const { getDelegate, forceFlush } = provider as Partial<ProxyTracerProvider> & { forceFlush?(): Promise<void> };
  if (getDelegate) return flushProvider(getDelegate.call(provider));
  return forceFlush?.call(provider);
}

/** Writes spans and metrics through an app's own providers: those given, or else the global ones. */
export class ProviderOutput implements Output {
  #tracerProvider: TracerProvider = trace.getTracerProvider();
  #meterProvider: MeterProvider | undefined;
  #spans: TracerSpanWriter | undefined;
  #metrics: MetricWriter | undefined;

  setTracerProvider(provider: TracerProvider): void {
    if (provider !== this.#tracerProvider) this.#spans = undefined;
    this.#tracerProvider = provider;
  }

  setMeterProvider(provider: MeterProvider): void {
    // NodeSDK first hands out the provider that does nothing, and the real one once it exists.
    if (provider === this.#meterProvider || provider.getMeter(SCOPE_NAME, SCOPE_VERSION) === createNoopMeter()) return;
    this.#meterProvider = provider;
    this.#metrics = undefined;
  }

  write(event: WatchEvent): void {
    if (!this.#meterProvider) this.setMeterProvider(metrics.getMeterProvider());
    if (this.#meterProvider) {
      this.#metrics ??= new MetricWriter(this.#meterProvider.getMeter(SCOPE_NAME, SCOPE_VERSION));
      this.#metrics.write(event);
    }
    this.#spans ??= new TracerSpanWriter(this.#tracerProvider.getTracer(SCOPE_NAME, SCOPE_VERSION));
    this.#spans.write(event);
  }

  activate<T>(scopeId: number, run: () => T): T {
    return this.#spans ? this.#spans.activate(scopeId, run) : run();
  }

  async flush(): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    const deadline = new Promise((resolve) => (timer = setTimeout(resolve, FLUSH_DEADLINE_MS)));
    const providers = [this.#tracerProvider, this.#meterProvider ?? {}];
    await Promise.race([Promise.allSettled(providers.map(flushProvider)), deadline]);
    clearTimeout(timer);
  }
}
