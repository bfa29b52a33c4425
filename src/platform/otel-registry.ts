/** Where every 1.x copy of `@opentelemetry/api` keeps what has been registered, on `globalThis`. */
export const OTEL_REGISTRY = Symbol.for('opentelemetry.js.api.1');
