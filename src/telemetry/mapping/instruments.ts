// Counters and gauges are kept here and read by the SDK at each export, which spares it a label lookup for each event.
import type { Meter } from '@opentelemetry/api';
import type { MetricDefinition } from '../../events/metrics.js';
import { SeriesTable, type Labels, type Series } from './series.js';

export type InstrumentMaker = Pick<Meter, 'createObservableCounter' | 'createObservableGauge' | 'createHistogram'>;
export type Recorder = (value: number, shared: Labels, own?: Labels) => void;

export class Instruments {
  readonly #meter: InstrumentMaker;

  constructor(meter: InstrumentMaker) {
    this.#meter = meter;
  }

  /** Add to the `value` of its series. */
  counter(definition: MetricDefinition): SeriesTable {
    const { name, unit, description } = definition;
    const table = new SeriesTable(definition);
    this.#meter.createObservableCounter(name, { unit, description }).addCallback((result) => {
      for (const { value, attributes } of table.all) result.observe(value, attributes);
    });
    return table;
  }

  /** `measure` fills in the series at each export. They start from 0, as the SDK would repeat one that was left out. */
  gauge(definition: MetricDefinition, measure: (table: SeriesTable) => void): SeriesTable {
    const { name, unit, description } = definition;
    const table = new SeriesTable(definition);
    this.#meter.createObservableGauge(name, { unit, description }).addCallback((result) => {
      for (const series of table.all) series.value = 0;
      measure(table);
      for (const { value, attributes } of table.all) result.observe(value, attributes);
    });
    return table;
  }

  histogram(definition: MetricDefinition, explicitBucketBoundaries: number[]): Recorder {
    const { name, unit, description } = definition;
    const table = new SeriesTable(definition);
    const histogram = this.#meter.createHistogram(name, { unit, description, advice: { explicitBucketBoundaries } });
    return (value, shared, own) => histogram.record(Math.max(0, value), table.at(shared, own).attributes);
  }
}

export function raiseTo(series: Series, value: number): void {
  series.value = Math.max(series.value, value);
}
