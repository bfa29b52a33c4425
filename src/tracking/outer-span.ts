import type { OuterSpan } from '../events/events.js';
import { OTEL_REGISTRY } from '../platform/otel-registry.js';

const SPAN = Symbol.for('OpenTelemetry Context Key SPAN');
const INVALID_SPAN_ID = '0000000000000000';

interface ApiGlobal {
  context?: { active(): { getValue(key: symbol): { spanContext(): OuterSpan } | undefined } };
}

/** The active span of the app's own OpenTelemetry, if it has one. */
export function outerSpan(): OuterSpan | undefined {
  // Read through the API's own global, so that we neither load the API nor register anything with it.
  const api = (globalThis as { [OTEL_REGISTRY]?: ApiGlobal })[OTEL_REGISTRY];
  const span = api?.context?.active().getValue(SPAN)?.spanContext();
  if (!span || span.spanId === INVALID_SPAN_ID) return undefined;
  return { traceId: span.traceId, spanId: span.spanId, traceFlags: span.traceFlags };
}
