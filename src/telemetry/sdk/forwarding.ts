// A thread cannot finish a request once the process is exiting, so the app's NodeSDK exports through our worker.
import { TraceFlags } from '@opentelemetry/api';
import { ExportResultCode } from '@opentelemetry/core';
import { PeriodicExportingMetricReader, type PushMetricExporter } from '@opentelemetry/sdk-metrics';
import type { ReadableSpan, SpanProcessor } from '@opentelemetry/sdk-trace-base';
import { guarded } from '../../platform/guard.js';
import { destinationOf, metricSchedule } from '../environment.js';
import { otlpMetricExporter } from '../exporters.js';
import type { FinishedSpan } from '../handover.js';
import type { WorkerLink } from '../worker-link.js';

const UNDICI_SCOPE = '@opentelemetry/instrumentation-undici';
const nothing = async () => {};

/** A tool's URL holds its arguments and often a key, and an error's message may quote it. The origin stays. */
function withoutPrivateParts(span: FinishedSpan['span']): FinishedSpan['span'] {
  const { 'url.full': url, 'url.path': _path, 'url.query': _query, ...attributes } = span.attributes;
  attributes['url.full'] = URL.parse(String(url))?.origin;
  return { ...span, attributes, events: [], status: { code: span.status.code } };
}

function plainCopy(source: ReadableSpan): FinishedSpan {
  const { traceState, ...context } = source.spanContext();
  const span: FinishedSpan['span'] = {
    name: source.name,
    kind: source.kind,
    parentSpanContext: source.parentSpanContext && { ...source.parentSpanContext, traceState: undefined },
    startTime: source.startTime,
    endTime: source.endTime,
    duration: source.duration,
    ended: true,
    status: source.status,
    attributes: source.attributes,
    events: source.events,
    links: source.links.map((link) => ({ ...link, context: { ...link.context, traceState: undefined } })),
    instrumentationScope: source.instrumentationScope,
    droppedAttributesCount: source.droppedAttributesCount,
    droppedEventsCount: source.droppedEventsCount,
    droppedLinksCount: source.droppedLinksCount,
  };
  const shown = span.instrumentationScope.name === UNDICI_SCOPE ? withoutPrivateParts(span) : span;
  return { type: 'span', context, traceState: traceState?.serialize(), span: shown };
}

export function forwardingProcessor(link: WorkerLink): SpanProcessor {
  return {
    onStart() {},
    onEnd: guarded('the export', (span: ReadableSpan) => {
      if (span.spanContext().traceFlags & TraceFlags.SAMPLED) link.write(plainCopy(span));
    }),
    forceFlush: () => link.flush(),
    shutdown: () => link.flush(),
  };
}

export function forwardingReader(link: WorkerLink): PeriodicExportingMetricReader {
  // An OTLP exporter is made only to be asked for the temporality that the variables choose.
  const { exporters, protocol } = destinationOf('METRICS');
  const otlp = exporters.includes('otlp') ? otlpMetricExporter(protocol) : undefined;
  const exporter: PushMetricExporter = {
    export({ scopeMetrics }, done) {
      link.write({ type: 'app_metrics', scopeMetrics });
      done({ code: ExportResultCode.SUCCESS });
    },
    selectAggregationTemporality: otlp?.selectAggregationTemporality?.bind(otlp),
    forceFlush: nothing,
    shutdown: nothing,
  };
  return new PeriodicExportingMetricReader({ exporter, ...metricSchedule() });
}
