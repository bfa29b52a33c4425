import {
  SpanStatusCode,
  type Attributes,
  type AttributeValue,
  type HrTime,
  type Link,
  type SpanContext,
  type SpanKind,
  type SpanStatus,
} from '@opentelemetry/api';
import { millisToHrTime, type InstrumentationScope } from '@opentelemetry/core';
import type { Resource } from '@opentelemetry/resources';
import type { ReadableSpan, TimedEvent } from '@opentelemetry/sdk-trace-base';
import type { SpanStart, WritableSpan } from '../../mapping/span-source.js';

/** What all spans of the process share. */
export interface Origin {
  resource: Resource;
  scope: InstrumentationScope;
  /** A `valueLength` of 0 is no limit, as in the SDK. */
  limits: { attributes: number; valueLength: number; events: number };
  onEnd(span: LightSpan): void;
}

const UNSET: SpanStatus = { code: SpanStatusCode.UNSET };
const NONE: never[] = [];

function shortened(value: AttributeValue, length: number): AttributeValue {
  const cut = (item: unknown) => (typeof item === 'string' ? item.slice(0, length) : item);
  return (Array.isArray(value) ? value.map(cut) : cut(value)) as AttributeValue;
}

/**
 * A span that costs a fraction of the SDK's, which checks and copies whatever it is given. Our encoder reads its plain
 * fields; the getters are for OpenTelemetry's own exporters.
 */
export class LightSpan implements WritableSpan, ReadableSpan {
  readonly origin: Origin;
  readonly context: SpanContext;
  readonly parentSpanContext: SpanContext | undefined;
  readonly name: string;
  readonly kind: SpanKind;
  readonly links: Link[];
  readonly startedAt: number;
  endedAt: number;
  status = UNSET;
  /** The attributes' names, and their values in the same order. */
  readonly keys: string[] = [];
  readonly values: AttributeValue[] = [];
  events: TimedEvent[] = NONE;
  droppedAttributesCount = 0;
  droppedEventsCount = 0;

  constructor(origin: Origin, context: SpanContext, { name, kind, at, parent, link, attributes }: SpanStart) {
    this.origin = origin;
    this.context = context;
    this.parentSpanContext = parent;
    this.name = name;
    this.kind = kind;
    this.links = link ? [{ context: link }] : NONE;
    this.startedAt = this.endedAt = at;
    for (const key in attributes) this.setAttribute(key, attributes[key]!);
  }

  spanContext(): SpanContext {
    return this.context;
  }

  setAttribute(name: string, value: AttributeValue): this {
    const { keys, origin } = this;
    const { attributes, valueLength } = origin.limits;
    const kept = valueLength > 0 ? shortened(value, valueLength) : value;
    const known = keys.indexOf(name);
    if (known !== -1) this.values[known] = kept;
    else if (keys.length >= attributes) this.droppedAttributesCount++;
    else {
      keys.push(name);
      this.values.push(kept);
    }
    return this;
  }

  setStatus(status: SpanStatus): this {
    this.status = status;
    return this;
  }

  addEvent(name: string, attributes: Attributes, at: number): this {
    this.events = [...this.events, { name, attributes, time: millisToHrTime(at) }];
    if (this.events.length > this.origin.limits.events) {
      this.events.shift();
      this.droppedEventsCount++;
    }
    return this;
  }

  end(at: number): void {
    this.endedAt = Math.max(at, this.startedAt);
    this.origin.onEnd(this);
  }

  get attributes(): Attributes {
    return Object.fromEntries(this.keys.map((key, index) => [key, this.values[index]]));
  }

  get startTime(): HrTime {
    return millisToHrTime(this.startedAt);
  }

  get endTime(): HrTime {
    return millisToHrTime(this.endedAt);
  }

  get duration(): HrTime {
    return millisToHrTime(this.endedAt - this.startedAt);
  }

  get resource(): Resource {
    return this.origin.resource;
  }

  get instrumentationScope(): InstrumentationScope {
    return this.origin.scope;
  }

  readonly ended = true;
  readonly droppedLinksCount = 0;
}
