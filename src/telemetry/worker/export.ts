// Builds the providers that NodeSDK would, from the same variables. NodeSDK itself loads every exporter and the logs
// SDK whether or not they are named, which doubles the worker's load time and adds 10 MB.
import { now } from '../../platform/clock.js';
import { guarded } from '../../platform/guard.js';
import type { Batch } from '../cells.js';
import { reportCollectorTrouble, UNREAD_ITEMS, type Item, type WorkerSetup } from '../handover.js';
import { MetricWriter } from '../mapping/metrics.js';
import { unpack } from '../packing.js';
import { ForwardedMetrics } from './forwarded-metrics.js';
import { startMetricExport } from './metric-export.js';
import { startDiagnostics } from './printing.js';
import { describeProcess } from './resource.js';
import { startSpanExport } from './spans/span-export.js';

export interface Export {
  take(batch: Batch): void;
  flush(isLast: boolean): Promise<void>;
}

export async function startExport(setup: WorkerSetup): Promise<Export> {
  const { shared, instanceId, makesSpans } = setup;
  startDiagnostics();
  const resource = await describeProcess(instanceId);
  const onTrouble = (what: string) => reportCollectorTrouble(shared, what);
  const appMetrics = new ForwardedMetrics(resource);
  const metricExport = startMetricExport(setup.metrics, { resource, appMetrics, onTrouble });
  const metrics = metricExport && new MetricWriter(metricExport.meter);
  let spansDropped = 0;
  const onDropped = (count: number) => {
    spansDropped += count;
    metrics?.write({ type: 'dropped', at: now(), what: 'spans', count });
  };
  const spans = startSpanExport(setup.traces, { resource, makesSpans, onDropped, onTrouble });

  const measure = guarded('the metrics', (item: Item) => {
    if (item.type === 'app_metrics') appMetrics.add(item.scopeMetrics);
    else if (item.type !== 'span') metrics?.write(item);
  });

  return {
    // Metrics are summed at once, so a collector that holds up spans neither delays nor loses them.
    take(batch) {
      const items = unpack(batch);
      for (const item of items) measure(item);
      spans?.take(items, batch);
      Atomics.sub(shared, UNREAD_ITEMS, items.length);
    },
    async flush(isLast) {
      if (isLast) metrics?.clearOpen();
      const droppedBefore = spansDropped;
      await Promise.all([spans?.flush(isLast), metricExport?.flush(isLast)]);
      if (spansDropped > droppedBefore) await metricExport?.flush(isLast);
    },
  };
}
