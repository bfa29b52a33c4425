import type { MeterProvider, TracerProvider } from '@opentelemetry/api';
import type { Instrumentation, InstrumentationConfig } from '@opentelemetry/instrumentation';
import { activeRuntime } from '../events/runtime.js';
import { OUTPUT, SCOPE_NAME, SCOPE_VERSION } from '../telemetry/identity.js';
import { ProviderOutput } from '../telemetry/provider-output.js';
import { startRuntime } from './runtime.js';

/**
 * Sends ratewatch's spans and metrics through an app's own OpenTelemetry SDK, in place of the preload's exporter if
 * both are used. Create it before the app's model clients, which keep the `fetch` that they find.
 */
export class RatewatchInstrumentation implements Instrumentation {
  readonly instrumentationName = SCOPE_NAME;
  readonly instrumentationVersion = SCOPE_VERSION;
  readonly #output = new ProviderOutput();
  #config: InstrumentationConfig = {};
  #enabled = false;

  constructor(config: InstrumentationConfig = {}) {
    this.setConfig(config);
    if (this.#config.enabled) this.enable();
  }

  enable(): void {
    this.#enabled = true;
    startRuntime()?.setOutput(OUTPUT, this.#output);
  }

  /** Stops the spans and metrics. The hooks stay, since clients hold on to them and protection may rest on them. */
  disable(): void {
    if (this.#enabled) activeRuntime()?.setOutput(OUTPUT, undefined);
    this.#enabled = false;
  }

  setTracerProvider(provider: TracerProvider): void {
    this.#output.setTracerProvider(provider);
  }

  setMeterProvider(provider: MeterProvider): void {
    this.#output.setMeterProvider(provider);
  }

  getConfig(): InstrumentationConfig {
    return this.#config;
  }

  setConfig(config: InstrumentationConfig): void {
    this.#config = { ...config, enabled: config.enabled ?? true };
  }
}
