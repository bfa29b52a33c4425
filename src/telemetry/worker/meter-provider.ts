import { ExportResultCode } from '@opentelemetry/core';
import type { Resource } from '@opentelemetry/resources';
import {
  ConsoleMetricExporter,
  MeterProvider,
  PeriodicExportingMetricReader,
  type IMetricReader,
  type PushMetricExporter,
} from '@opentelemetry/sdk-metrics';
import { reportOnce } from '../../platform/terminal.js';
import { loadPrometheus, otlpMetricExporter } from '../exporters.js';
import type { WorkerSetup } from '../handover.js';
import type { ForwardedMetrics } from './forwarded-metrics.js';
import { printToStdout } from './printing.js';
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

/** Gives nothing when metrics are off. */
export function startMeterProvider(
  { exporters, protocol, schedule }: WorkerSetup['metrics'],
  { resource, appMetrics, onTrouble }: Options,
): MeterProvider | undefined {
  const readers = exporters.map((name): IMetricReader => {
    const metricProducers = [appMetrics.producer()];
    if (name === 'prometheus') return new (loadPrometheus().PrometheusExporter)({ metricProducers }, reportBusyPort);
    if (name === 'console') printToStdout();
    const exporter =
      name === 'console' ? new ConsoleMetricExporter() : reportingFailures(otlpMetricExporter(protocol), onTrouble);
    return new PeriodicExportingMetricReader({ exporter, metricProducers, ...schedule });
  });
  return readers.length > 0 ? new MeterProvider({ resource, readers }) : undefined;
}
