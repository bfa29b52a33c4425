import { ROOT_CONTEXT, TraceFlags, type SpanContext } from '@opentelemetry/api';
import type { Resource } from '@opentelemetry/resources';
import { RandomIdGenerator, SamplingDecision, TraceIdRatioBasedSampler } from '@opentelemetry/sdk-trace-base';
import { wholeVariable, samplingRule } from '../../environment.js';
import { SCOPE_NAME, SCOPE_VERSION } from '../../identity.js';
import type { SpanSource } from '../../mapping/span-source.js';
import { LightSpan, type Origin } from './light-span.js';

const DEFAULT_COUNT_LIMIT = 128;
const NO_LENGTH_LIMIT = 0;

const attributeLimit = (what: string, fallback: number) =>
  wholeVariable(`OTEL_SPAN_ATTRIBUTE_${what}_LIMIT`, wholeVariable(`OTEL_ATTRIBUTE_${what}_LIMIT`, fallback, 0), 0);

function createSampler(): (traceId: string, parent: SpanContext | undefined) => boolean {
  const { followsParent, ratio } = samplingRule();
  const byRatio = new TraceIdRatioBasedSampler(ratio);
  return (traceId, parent) => {
    if (followsParent && parent) return (parent.traceFlags & TraceFlags.SAMPLED) !== 0;
    return ratio === 1 || byRatio.shouldSample(ROOT_CONTEXT, traceId).decision !== SamplingDecision.NOT_RECORD;
  };
}

/** Starts spans under the standard variables for sampling and limits. */
export function lightTracer(resource: Resource, onEnd: Origin['onEnd']): SpanSource<LightSpan> {
  const limits = {
    attributes: attributeLimit('COUNT', DEFAULT_COUNT_LIMIT),
    valueLength: attributeLimit('VALUE_LENGTH', NO_LENGTH_LIMIT),
    events: wholeVariable('OTEL_SPAN_EVENT_COUNT_LIMIT', DEFAULT_COUNT_LIMIT, 0),
  };
  const origin = { resource, scope: { name: SCOPE_NAME, version: SCOPE_VERSION }, limits, onEnd };
  const ids = new RandomIdGenerator();
  const samples = createSampler();
  return (start) => {
    const traceId = start.parent?.traceId ?? ids.generateTraceId();
    const traceFlags = start.vital || samples(traceId, start.parent) ? TraceFlags.SAMPLED : TraceFlags.NONE;
    return new LightSpan(origin, { traceId, spanId: ids.generateSpanId(), traceFlags }, start);
  };
}
