// Selects our metrics by the names that each back end gives them.
import { ATTRIBUTES } from '../events/attributes.js';
import { METRICS, type MetricDefinition } from '../events/metrics.js';

export type MetricKey = keyof typeof METRICS;
export type Label = keyof typeof ATTRIBUTES | 'service';
/** Also the labels that only PromQL has to name. */
export type PrometheusLabel = Label | 'instance' | 'le';
type Match<Key extends MetricKey> = { [Name in (typeof METRICS)[Key]['labels'][number]]?: string | readonly string[] };

/** The filters of both dashboards. Each has a variable of the same name. */
export const FILTERS = ['service', 'provider', 'model', 'agent'] as const;

export interface Series {
  metric: MetricDefinition;
  match: [Label, readonly string[]][];
  filters: Label[];
}

export function select<Key extends MetricKey>(key: Key, match: Match<Key> = {}): Series {
  const entries = Object.entries(match) as [Label, string | readonly string[]][];
  return { metric: METRICS[key], match: entries.map(([label, values]) => [label, [values].flat()]), filters: [] };
}

/** As `select`, and narrowed by those of the dashboard's filters for which the metric has a label. */
export function filtered<Key extends MetricKey>(key: Key, match: Match<Key> = {}): Series {
  const series = select(key, match);
  return { ...series, filters: FILTERS.filter((name) => name === 'service' || series.metric.labels.includes(name)) };
}

export function prometheusLabel(label: PrometheusLabel): string {
  if (label === 'service') return 'job';
  return label === 'instance' || label === 'le' ? label : ATTRIBUTES[label].replaceAll('.', '_');
}

export function prometheusLabels(labels: readonly PrometheusLabel[]): string {
  return `(${labels.map(prometheusLabel).join(', ')})`;
}

/** A histogram has no series of this name: add `_bucket`, `_sum` or `_count`. */
export function prometheusName({ name, unit, type }: MetricDefinition): string {
  return `${name.replaceAll('.', '_')}${unit === 's' ? '_seconds' : ''}${type === 'counter' ? '_total' : ''}`;
}

export function prometheusSelector({ metric, match, filters }: Series, suffix = ''): string {
  const matchers = [
    ...match.map(
      ([label, values]) => `${prometheusLabel(label)}${values.length > 1 ? '=~' : '='}"${values.join('|')}"`,
    ),
    ...filters.map((label) => `${prometheusLabel(label)}=~"$${label}"`),
  ];
  return `${prometheusName(metric)}${suffix}${matchers.length > 0 ? `{${matchers.join(', ')}}` : ''}`;
}

export function datadogTag(label: Label): string {
  return label === 'service' ? label : ATTRIBUTES[label];
}

export function datadogQuery(aggregator: string, { metric, match, filters }: Series, by: readonly Label[]): string {
  const terms = [
    ...match.map(([label, values]) =>
      values.length > 1 ? `${datadogTag(label)} IN (${values.join(',')})` : `${datadogTag(label)}:${values[0]}`,
    ),
    ...filters.map((label) => `$${label}`),
  ];
  // Datadog does not take commas and the word operators in one scope.
  const scope = terms.join(match.some(([, values]) => values.length > 1) ? ' AND ' : ',') || '*';
  return `${aggregator}:${metric.name}{${scope}}${by.length > 0 ? ` by {${by.map(datadogTag).join(',')}}` : ''}`;
}
