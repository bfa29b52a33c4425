import type { Attributes, AttributeValue, SpanContext, SpanKind, SpanStatus } from '@opentelemetry/api';

/** The part of OpenTelemetry's `Span` that the mapping uses. Times are milliseconds since the epoch. */
export interface WritableSpan {
  spanContext(): SpanContext;
  setAttribute(name: string, value: AttributeValue): this;
  setStatus(status: SpanStatus): this;
  addEvent(name: string, attributes: Attributes, at: number): this;
  end(at: number): void;
}

export interface SpanStart {
  name: string;
  kind: SpanKind;
  at: number;
  parent: SpanContext | undefined;
  link?: SpanContext;
  /** Those that a sampler may want to see. */
  attributes?: Attributes;
  /** Sampling must not drop it. */
  vital?: boolean;
}

export type SpanSource<Span extends WritableSpan> = (start: SpanStart) => Span;
