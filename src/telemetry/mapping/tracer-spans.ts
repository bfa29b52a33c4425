import { context, ROOT_CONTEXT, trace, TraceFlags, type Span, type Tracer } from '@opentelemetry/api';
import { SpanWriter } from './spans.js';

/** Writes spans through a tracer in the app's thread, where they can be active. */
export class TracerSpanWriter extends SpanWriter<Span> {
  /** `vitalTracer` makes the spans of error anomalies: give one that samples everything, where there is one. */
  constructor(tracer: Tracer, vitalTracer = tracer) {
    super(({ name, kind, at, parent, link, attributes, vital }) => {
      // An app's own sampler cannot be overruled, but the usual ones follow the parent.
      if (vital && parent) parent = { ...parent, traceFlags: parent.traceFlags | TraceFlags.SAMPLED };
      return (vital ? vitalTracer : tracer).startSpan(
        name,
        { kind, attributes, links: link && [{ context: link }], startTime: at },
        parent ? trace.setSpanContext(ROOT_CONTEXT, parent) : ROOT_CONTEXT,
      );
    });
  }

  /** Runs a scope's function with its span active in the app's context. */
  activate<T>(scopeId: number, run: () => T): T {
    const span = this.markActive(scopeId);
    return span ? context.with(trace.setSpan(context.active(), span), run) : run();
  }
}
