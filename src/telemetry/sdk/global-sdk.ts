import { trace } from '@opentelemetry/api';
import { UndiciInstrumentation } from '@opentelemetry/instrumentation-undici';
import { envDetector } from '@opentelemetry/resources';
import { NodeSDK } from '@opentelemetry/sdk-node';
import { AlwaysOnSampler, BasicTracerProvider } from '@opentelemetry/sdk-trace-base';
import type { Output } from '../../events/events.js';
import type { Runtime } from '../../events/runtime.js';
import { now } from '../../platform/clock.js';
import { destinationOf } from '../environment.js';
import { SCOPE_NAME, SCOPE_VERSION } from '../identity.js';
import { TracerSpanWriter } from '../mapping/tracer-spans.js';
import { WorkerLink } from '../worker-link.js';
import { forwardingProcessor, forwardingReader } from './forwarding.js';
import { serveNewerApi } from './newer-api.js';
import { ScopeContextManager } from './scope-context.js';

/** Starts a global NodeSDK, and gives the output that writes our spans through it. */
export function startGlobalSdk(runtime: Runtime, isModelUrl: (url: string) => boolean): Output {
  const link = new WorkerLink(runtime, { makesSpans: false });
  const spanProcessors = [forwardingProcessor(link)];
  const reader = forwardingReader(link);

  // Anthropic's SDK would add a span of its own to each call as soon as there is a global provider.
  process.env.ANTHROPIC_OPEN_TELEMETRY ??= 'false';

  new NodeSDK({
    spanProcessors,
    metricReaders: [reader],
    logRecordProcessors: destinationOf('LOGS').exporters.length > 0 ? undefined : [],
    // The worker describes the process for spans and metrics. The default detectors would export the command line.
    resourceDetectors: [envDetector],
    contextManager: new ScopeContextManager({
      currentScopeId: () => runtime.place().scopeId,
      spanOf: (scopeId) => spans.spanOf(scopeId),
    }),
    instrumentations: [
      new UndiciInstrumentation({
        ignoreRequestHook: ({ method, origin, path }) => method === 'POST' && isModelUrl(`${origin}${path}`),
      }),
    ],
  }).start();
  serveNewerApi();

  // A tracer taken before the start would stay idle if the SDK had another copy of the API than we do.
  const unsampled = new BasicTracerProvider({ sampler: new AlwaysOnSampler(), spanProcessors });
  const spans = new TracerSpanWriter(
    trace.getTracer(SCOPE_NAME, SCOPE_VERSION),
    unsampled.getTracer(SCOPE_NAME, SCOPE_VERSION),
  );

  // Collecting takes a tick, so the app's own metrics cannot be had in the `exit` event.
  process.on('beforeExit', () => void reader.forceFlush());

  return {
    prepare: () => link.prepare(),
    write(event) {
      spans.write(event);
      link.write(event);
    },
    activate: (scopeId, run) => spans.activate(scopeId, run),
    close: () => spans.endOpen(now()),
    async flush() {
      await reader.forceFlush();
      await link.flush();
    },
  };
}
