import { ValueType, type Attributes, type Histogram, type HrTime, type MetricOptions } from '@opentelemetry/api';
import { millisToHrTime } from '@opentelemetry/core';
import type { Resource } from '@opentelemetry/resources';
import {
  AggregationTemporality,
  DataPointType,
  type HistogramMetricData,
  type MetricDescriptor,
  type MetricProducer,
} from '@opentelemetry/sdk-metrics';
import { now } from '../../platform/clock.js';
import { SCOPE_NAME, SCOPE_VERSION } from '../identity.js';

interface Sums {
  startTime: HrTime;
  counts: number[];
  count: number;
  sum: number;
  min: number;
  max: number;
}

interface Summed {
  descriptor: MetricDescriptor;
  boundaries: number[];
  /** For each reader, since one that takes deltas empties its own. */
  series: Map<Attributes, Sums>[];
}

function add(sums: Sums, value: number, bucket: number): void {
  sums.counts[bucket]!++;
  sums.count++;
  sums.sum += value;
  sums.min = Math.min(sums.min, value);
  sums.max = Math.max(sums.max, value);
}

function record({ boundaries, series }: Summed, value: number, attributes: Attributes): void {
  let bucket = 0;
  while (bucket < boundaries.length && value > boundaries[bucket]!) bucket++;
  for (const ofReader of series) {
    let sums = ofReader.get(attributes);
    if (!sums) {
      const counts = Array.from({ length: boundaries.length + 1 }, () => 0);
      sums = { startTime: millisToHrTime(now()), counts, count: 0, sum: 0, min: value, max: value };
      ofReader.set(attributes, sums);
    }
    add(sums, value, bucket);
  }
}

function collect(summed: Summed, reader: number, aggregationTemporality: AggregationTemporality): HistogramMetricData {
  const { descriptor, boundaries } = summed;
  const series = summed.series[reader]!;
  const endTime = millisToHrTime(now());
  const dataPoints = [...series].map(([attributes, { startTime, counts, ...totals }]) => {
    return { attributes, startTime, endTime, value: { ...totals, buckets: { boundaries, counts: [...counts] } } };
  });
  if (aggregationTemporality === AggregationTemporality.DELTA) series.clear();
  return { descriptor, aggregationTemporality, dataPointType: DataPointType.HISTOGRAM, dataPoints };
}

/**
 * Histograms that reach the SDK already summed. Its own sort and stringify the attributes of every value, which was
 * a third of all that the worker allocated. Here a series is known by its attributes object, which must be reused.
 */
export class SummedHistograms {
  readonly #resource: Resource;
  readonly #all: Summed[] = [];
  #readers = 0;

  constructor(resource: Resource) {
    this.#resource = resource;
  }

  /** Call this for each reader before creating a histogram. */
  producer(temporality: AggregationTemporality): MetricProducer {
    const reader = this.#readers++;
    return {
      collect: async () => {
        const metrics = this.#all
          .map((summed) => collect(summed, reader, temporality))
          .filter(({ dataPoints }) => dataPoints.length > 0);
        const scopeMetrics =
          metrics.length > 0 ? [{ scope: { name: SCOPE_NAME, version: SCOPE_VERSION }, metrics }] : [];
        return { resourceMetrics: { resource: this.#resource, scopeMetrics }, errors: [] };
      },
    };
  }

  create(name: string, { unit = '', description = '', advice }: MetricOptions = {}): Histogram {
    const summed: Summed = {
      descriptor: { name, unit, description, valueType: ValueType.DOUBLE },
      boundaries: advice?.explicitBucketBoundaries ?? [],
      series: Array.from({ length: this.#readers }, () => new Map()),
    };
    this.#all.push(summed);
    return { record: (value, attributes = {}) => record(summed, value, attributes) };
  }
}
