import { ExportResultCode } from '@opentelemetry/core';
import type { Resource } from '@opentelemetry/resources';
import {
  AggregationTemporality,
  ConsoleMetricExporter,
  InstrumentType,
  MeterProvider,
  PeriodicExportingMetricReader,
  type IMetricReader,
  type PushMetricExporter,
} from '@opentelemetry/sdk-metrics';
import { reportOnce } from '../../platform/terminal.js';
import { loadPrometheus, otlpMetricExporter } from '../exporters.js';
import type { WorkerSetup } from '../handover.js';
import { SCOPE_NAME, SCOPE_VERSION } from '../identity.js';
import type { InstrumentMaker } from '../mapping/instruments.js';
import type { ForwardedMetrics } from './forwarded-metrics.js';
import { printToStdout } from './printing.js';
import { SummedHistograms } from './summed-histograms.js';
import { describeFailure, type OnTrouble } from './trouble.js';

/** The reader keeps a failed export to itself. */
function reportingFailures(exporter: PushMetricExporter, onTrouble: OnTrouble): PushMetricExporter {
  const send = exporter.export.bind(exporter);
  exporter.export = (metrics, done) =>
    send(metrics, (result) => {
      if (result.code !== ExportResultCode.SUCCESS) onTrouble(describeFailure('METRICS', result.error));
      done(result);
    });
  return exporter;
}

/** The reader's own flush first waits for the export in flight, which a collector may never answer. */
async function exportAtOnce(reader: IMetricReader, exporter: PushMetricExporter): Promise<void> {
  const { resourceMetrics } = await reader.collect();
  if (resourceMetrics.scopeMetrics.length > 0) exporter.export(resourceMetrics, () => {});
  await exporter.forceFlush();
}

function reportBusyPort(error: Error | void): void {
  if (!error) return;
  reportOnce(
    'prometheus',
    'the Prometheus exporter cannot listen. Give each process its own OTEL_EXPORTER_PROMETHEUS_PORT.',
  );
}

interface Options {
  resource: Resource;
  appMetrics: ForwardedMetrics;
  onTrouble: OnTrouble;
}

export interface MetricExport {
  meter: InstrumentMaker;
  flush(isLast: boolean): Promise<unknown>;
}

/** Gives nothing when metrics are off. */
export function startMetricExport(
  { exporters, protocol, schedule }: WorkerSetup['metrics'],
  { resource, appMetrics, onTrouble }: Options,
): MetricExport | undefined {
  if (exporters.length === 0) return undefined;
  const histograms = new SummedHistograms(resource);
  const producers = (temporality = AggregationTemporality.CUMULATIVE) => ({
    metricProducers: [histograms.producer(temporality), appMetrics.producer()],
  });
  const lastExports: (() => Promise<void>)[] = [];
  const readers = exporters.map((name): IMetricReader => {
    if (name === 'prometheus') return new (loadPrometheus().PrometheusExporter)(producers(), reportBusyPort);
    if (name === 'console') printToStdout();
    const exporter =
      name === 'console' ? new ConsoleMetricExporter() : reportingFailures(otlpMetricExporter(protocol), onTrouble);
    const temporality = exporter.selectAggregationTemporality?.(InstrumentType.HISTOGRAM);
    const reader = new PeriodicExportingMetricReader({ exporter, ...producers(temporality), ...schedule });
    lastExports.push(() => exportAtOnce(reader, exporter));
    return reader;
  });
  const provider = new MeterProvider({ resource, readers });
  const meter = provider.getMeter(SCOPE_NAME, SCOPE_VERSION);
  return {
    meter: {
      createObservableCounter: meter.createObservableCounter.bind(meter),
      createObservableGauge: meter.createObservableGauge.bind(meter),
      createHistogram: histograms.create.bind(histograms) as InstrumentMaker['createHistogram'],
    },
    flush: (isLast) => Promise.allSettled(isLast ? lastExports.map((send) => send()) : [provider.forceFlush()]),
  };
}
