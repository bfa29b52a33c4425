import { runbookOf, slugOf, titleOf, type Alert, type MonitorCondition, type Placeholders } from '../alerts/alert.js';
import type { Options } from '../options.js';
import { datadogTag } from '../series.js';

const PRIORITIES = { critical: 1, warning: 3, info: 5 };

const TEXT: Placeholders = {
  // A tag with a dot in its name needs the brackets.
  label: (name) => `{{[${datadogTag(name)}].name}}`,
  share: '{{eval "round(value*100, 1)"}}%',
  number: '{{value}}',
};

function monitorOf(alert: Alert, condition: MonitorCondition, options: Options) {
  const { over, query, threshold, exclusive, anomalyWindow, variant } = condition;
  const labels = { source: 'ratewatch', severity: options.severities[alert.severity], ...options.labels };
  return {
    name: titleOf(alert, variant),
    type: 'query alert',
    query: `${over}:${query} ${exclusive ? '>' : '>='} ${threshold}`,
    message: [
      `{{#is_alert}}${alert.summary} ${(condition.describe ?? alert.describe)(TEXT)}{{/is_alert}}`,
      `Runbook: ${runbookOf(alert, options.runbookUrl)}`,
    ].join('\n\n'),
    tags: Object.entries(labels).map(([name, value]) => `${name}:${value}`),
    priority: PRIORITIES[alert.severity],
    options: {
      thresholds: { critical: threshold },
      ...(anomalyWindow
        ? { threshold_windows: { trigger_window: anomalyWindow, recovery_window: anomalyWindow } }
        : { on_missing_data: 'resolve' }),
      require_full_window: false,
      include_tags: true,
    },
  };
}

/** Each monitor under its own file name, since Datadog imports them one at a time. */
export function datadogMonitors(alerts: Alert[], options: Options): [string, object][] {
  return alerts
    .flatMap((alert) => alert.monitors.map((condition) => monitorOf(alert, condition, options)))
    .map((monitor) => [slugOf(monitor.name), monitor]);
}
