// The arithmetic that panels and alerts are made of, each piece in both query languages.
import {
  datadogQuery,
  prometheusLabels,
  prometheusSelector,
  type Label,
  type PrometheusLabel,
  type Series,
} from './series.js';

export interface Query {
  promql: string;
  datadog: string;
}

export const MINUTE = 60;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Seconds, or on a dashboard the time between two points or all the time shown. */
export type Window = number | '$__interval' | '$__range';

/** Time for a point to get from its process into the store. */
const DELIVERY_SECONDS = 15;

export function duration(window: Window): string {
  if (typeof window === 'string') return window;
  const units = [
    [DAY, 'd'],
    [HOUR, 'h'],
    [MINUTE, 'm'],
  ] as const;
  const [size, unit] = units.find(([seconds]) => window > 0 && window % seconds === 0) ?? [1, 's'];
  return `${window / size}${unit}`;
}

/**
 * How far each counter rose in a window that ended `ago` seconds back. `increase()` will not do: it misses a series'
 * first sample, and with it all of a short-lived process, and it needs two samples in the window. This takes the
 * value at the end less the last one before the start; a series that is new, or has fallen, began at zero.
 */
export function rise(selector: string, window: Window, ago = 0): string {
  const inWindow = `${selector}[${duration(window)}]${ago > 0 ? ` offset ${duration(ago)}` : ''}`;
  const before = `${selector}[1h] offset ${duration(typeof window === 'number' ? window + ago : window)}`;
  const difference = `last_over_time(${inWindow}) - last_over_time(${before}) >= 0\nor last_over_time(${inWindow})`;
  if (typeof window === 'number' && window < HOUR) return difference;
  // In a long window, a process that restarts under the same instance id has time to pass its old count.
  return `increase(${inWindow}) and resets(${inWindow}) > 0\nor ${difference}`;
}

export function aggregate(operator: string, by: readonly PrometheusLabel[], promql: string): string {
  const body = promql.includes('\n') ? `\n  ${promql.replaceAll('\n', '\n  ')}\n` : promql;
  return by.length > 0 ? `${operator} by ${prometheusLabels(by)} (${body})` : `${operator}(${body})`;
}

/** What a counter counted in a window, or the number of a histogram's observations. */
export function total(series: Series, by: readonly Label[], window: Window, ago = 0): Query {
  const isHistogram = series.metric.type === 'histogram';
  const count = `${datadogQuery(isHistogram ? 'count' : 'sum', series, by)}.as_count()`;
  const rolled = typeof window === 'number' ? `moving_rollup(${count}, ${window}, 'sum')` : count;
  return {
    promql: aggregate('sum', by, rise(prometheusSelector(series, isHistogram ? '_count' : ''), window, ago)),
    datadog: ago > 0 ? `timeshift(${rolled}, -${ago})` : rolled,
  };
}

/** A counter's count in the last minute for which all points are in. */
export function perMinute(series: Series, by: readonly Label[]): Query {
  return {
    promql: total(series, by, MINUTE, DELIVERY_SECONDS).promql,
    datadog: `(${datadogQuery('sum', series, by)}.as_rate() * 60)`,
  };
}

/** The highest per-minute rate of a counter in 30 days. It leaves out first samples, where a gap would look like a peak. */
export function monthlyPeak(series: Series, by: readonly Label[]): Query {
  const rate = (window: string) => aggregate('sum', by, `rate(${prometheusSelector(series)}[${window}])`);
  return {
    promql: `60 * max_over_time((${rate('1m')} or ${rate('3m')})[30d:1m])`,
    datadog: perMinute(series, by).datadog,
  };
}

export function gauge(operator: 'sum' | 'max' | 'min', series: Series, by: readonly Label[]): Query {
  return { promql: aggregate(operator, by, prometheusSelector(series)), datadog: datadogQuery(operator, series, by) };
}

export function p95(series: Series, by: readonly Label[], window: number, ago = 0): Query {
  const buckets = aggregate('sum', ['le', ...by], rise(prometheusSelector(series, '_bucket'), window, ago));
  const percentile = datadogQuery('p95', series, by);
  return {
    // With no observations the quantile is NaN, which the comparison drops.
    promql: `(histogram_quantile(0.95, ${buckets}) >= 0)`,
    datadog: ago > 0 ? `timeshift(${percentile}, -${ago})` : percentile,
  };
}

export function ratio(part: Query, whole: Query): Query {
  return { promql: `(${part.promql} / (${whole.promql} > 0))`, datadog: `(${part.datadog} / ${whole.datadog})` };
}

/** Zero wherever `present` has a series and `query` has none: a counter has no series until it first counts. */
export function orZero(query: Query, present: Query): Query {
  return { promql: `(${query.promql} or 0 * ${present.promql})`, datadog: `default_zero(${query.datadog})` };
}

export function share(part: Query, whole: Query): Query {
  return ratio(orZero(part, whole), whole);
}

/** Datadog has no `and`. This is 1 where a value reaches the minimum and 0 elsewhere, to multiply by. */
export function datadogAtLeast(value: string, minimum: number): string {
  return `floor(clamp_max(${value} / ${minimum}, 1))`;
}
