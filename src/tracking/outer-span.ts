import type { OuterSpan } from '../events/events.js';

// Read through the API's own global, so that we neither load the API nor register anything with it.
const API = Symbol.for('opentelemetry.js.api.1');
const SPAN = Symbol.for('OpenTelemetry Context Key SPAN');
const INVALID_SPAN_ID = '0000000000000000';

interface ApiGlobal {
  context?: { active(): { getValue(key: symbol): { spanContext(): OuterSpan } | undefined } };
}

/** The active span of the app's own OpenTelemetry, if it has one. */
export function outerSpan(): OuterSpan | undefined {
  const span = (globalThis as { [API]?: ApiGlobal })[API]?.context?.active().getValue(SPAN)?.spanContext();
  if (!span || span.spanId === INVALID_SPAN_ID) return undefined;
  return { traceId: span.traceId, spanId: span.spanId, traceFlags: span.traceFlags };
}
