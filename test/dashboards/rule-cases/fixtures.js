// The pieces of a `promtool test rules` case. Values use promtool's notation: `0+5x3` is 0, 5, 10, 15.
import { prometheusLabel, prometheusName } from '../../../dist/dashboards/series.js';
import { METRICS } from '../../../dist/events/metrics.js';

const WHERE = ['pool', 'limitKind', 'agent', 'pipeline', 'anomalyKind'];
const OWN_NAMES = new Set(['alertname', 'severity', 'cause']);

function labelText(labels) {
  const pairs = Object.entries(labels).filter(([, value]) => value !== undefined);
  return `{${pairs.map(([name, value]) => `${OWN_NAMES.has(name) ? name : prometheusLabel(name)}="${value}"`).join(', ')}}`;
}

/** One series of one process. It has a pool and an agent where its metric does. */
export function series(key, labels, values, suffix = '') {
  const defaults = Object.entries({ pool: 'main', agent: 'writer' }).filter(([name]) =>
    METRICS[key].labels.includes(name),
  );
  const all = { service: 'app', instance: 'p1', ...Object.fromEntries(defaults), ...labels };
  return { series: `${prometheusName(METRICS[key])}${suffix}${labelText(all)}`, values };
}

/** A counter that starts at 0 and rises by `step` for `count` points, for each `[step, count]` in turn. */
export function rising(...stretches) {
  let value = 0;
  const parts = stretches.map(([step, count]) => {
    const part = count === 1 ? `${value + step}` : `${value + step}+${step}x${count - 1}`;
    value += step * count;
    return part;
  });
  return ['0', ...parts].join(' ');
}

/** A histogram whose every stretch `[seconds, step, count]` has `step` observations of that length at each point. */
export function histogram(key, labels, bounds, ...stretches) {
  const upTo = (bound) => rising(...stretches.map(([seconds, step, count]) => [seconds <= bound ? step : 0, count]));
  return [
    ...bounds.map((bound) => series(key, { ...labels, le: bound }, upTo(bound), '_bucket')),
    series(key, { ...labels, le: '+Inf' }, upTo(Infinity), '_bucket'),
    series(key, labels, upTo(Infinity), '_count'),
  ];
}

export function alert(name, severity, where) {
  return { labels: labelText({ alertname: `Ratewatch${name}`, severity, ...where }), value: 1 };
}

function check(time, firing, alerts) {
  const by = ['alertname', 'severity', 'cause', ...WHERE.map(prometheusLabel)].join(', ');
  return { expr: `count by (${by}) (${firing})`, eval_time: time, exp_samples: alerts };
}

/** These alerts, and no others, are firing at that time. */
export function at(time, ...alerts) {
  return check(time, 'ALERTS{alertstate="firing"}', alerts);
}

/** These alerts, and no others, have fired at some point up to that time. */
export function until(time, ...alerts) {
  return check(time, `count_over_time(ALERTS{alertstate="firing"}[${time}])`, alerts);
}

export function scenario(name, inputs, checks, interval = '1m') {
  return { name, interval, input_series: inputs.flat(2), promql_expr_test: checks };
}
