// Our own spans as an OTLP request, by the field numbers of opentelemetry-proto v1. OpenTelemetry's encoder makes two
// passes over each span, and costs about twice as much. A test holds the two to the same result.
import type { Attributes, AttributeValue, Link, SpanStatus } from '@opentelemetry/api';
import { hrTimeToNanoseconds, type InstrumentationScope } from '@opentelemetry/core';
import type { TimedEvent } from '@opentelemetry/sdk-trace-base';
import { PbfWriter } from 'pbf';
import type { LightSpan } from './light-span.js';

const USUAL_SPAN_BYTES = 640;
const NANOSECONDS_PER_MS = 1e6;
/** Says that the flag for a remote parent, which is never set, is meant. */
const HAS_IS_REMOTE = 0x100;

type Value = AttributeValue | null | undefined;

function writeList(list: Value[], out: PbfWriter): void {
  for (const value of list) out.writeMessage(1, writeValue, value);
}

function writeValue(value: Value, out: PbfWriter): void {
  if (typeof value === 'string') out.writeStringField(1, value);
  else if (typeof value === 'boolean') out.writeBooleanField(2, value);
  else if (Number.isSafeInteger(value)) out.writeVarintField(3, value as number);
  else if (typeof value === 'number') out.writeDoubleField(4, value);
  else if (value) out.writeMessage(5, writeList, value);
}

function writeAttribute([name, value]: [string, Value], out: PbfWriter): void {
  out.writeStringField(1, name);
  out.writeMessage(2, writeValue, value);
}

function writeAttributes(field: number, attributes: Attributes | undefined, out: PbfWriter): void {
  for (const attribute of Object.entries(attributes ?? {})) out.writeMessage(field, writeAttribute, attribute);
}

const writeId = (field: number, id: string, out: PbfWriter) => out.writeBytesField(field, Buffer.from(id, 'hex'));

function writeEvent({ time, name, attributes }: TimedEvent, out: PbfWriter): void {
  out.writeFixed64Field(1, hrTimeToNanoseconds(time));
  out.writeStringField(2, name);
  writeAttributes(3, attributes, out);
}

function writeLink({ context }: Link, out: PbfWriter): void {
  writeId(1, context.traceId, out);
  writeId(2, context.spanId, out);
  out.writeFixed32Field(6, context.traceFlags | HAS_IS_REMOTE);
}

const writeStatus = ({ code }: SpanStatus, out: PbfWriter) => out.writeVarintField(3, code);

function writeSpan(span: LightSpan, out: PbfWriter): void {
  const { context, keys, values } = span;
  writeId(1, context.traceId, out);
  writeId(2, context.spanId, out);
  if (span.parentSpanContext) writeId(4, span.parentSpanContext.spanId, out);
  out.writeStringField(5, span.name);
  // The API counts kinds from `INTERNAL`, and the protocol from `UNSPECIFIED`.
  out.writeVarintField(6, span.kind + 1);
  out.writeFixed64Field(7, span.startedAt * NANOSECONDS_PER_MS);
  out.writeFixed64Field(8, span.endedAt * NANOSECONDS_PER_MS);
  for (let index = 0; index < keys.length; index++) out.writeMessage(9, writeAttribute, [keys[index]!, values[index]]);
  if (span.droppedAttributesCount > 0) out.writeVarintField(10, span.droppedAttributesCount);
  for (const event of span.events) out.writeMessage(11, writeEvent, event);
  if (span.droppedEventsCount > 0) out.writeVarintField(12, span.droppedEventsCount);
  for (const link of span.links) out.writeMessage(13, writeLink, link);
  out.writeMessage(15, writeStatus, span.status);
  out.writeFixed32Field(16, context.traceFlags | HAS_IS_REMOTE);
}

function writeScope({ name, version = '' }: InstrumentationScope, out: PbfWriter): void {
  out.writeStringField(1, name);
  out.writeStringField(2, version);
}

function writeScopeSpans(spans: LightSpan[], out: PbfWriter): void {
  out.writeMessage(1, writeScope, spans[0]!.instrumentationScope);
  for (const span of spans) out.writeMessage(2, writeSpan, span);
}

function writeResourceSpans(spans: LightSpan[], out: PbfWriter): void {
  out.writeMessage(1, (attributes: Attributes) => writeAttributes(1, attributes, out), spans[0]!.resource.attributes);
  out.writeMessage(2, writeScopeSpans, spans);
}

/** Takes one span or more, all of one origin. */
export function encodeSpans(spans: LightSpan[]): Uint8Array {
  const out = new PbfWriter(new Uint8Array(spans.length * USUAL_SPAN_BYTES));
  out.writeMessage(1, writeResourceSpans, spans);
  return out.finish();
}
