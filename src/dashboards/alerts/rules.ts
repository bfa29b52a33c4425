// The alerts as Prometheus rules and as Grafana's provisioning file. Both run the same queries and Go templates.
import type { Options } from '../options.js';
import { duration } from '../queries.js';
import { prometheusLabel } from '../series.js';
import { runbookOf, slugOf, titleOf, type Alert, type Placeholders } from './alert.js';

function groupsOf<Rule>(alerts: Alert[], toRule: (alert: Alert) => Rule) {
  return [
    { name: 'ratewatch', interval: '30s', rules: alerts.filter((alert) => !alert.readsHistory).map(toRule) },
    { name: 'ratewatch-history', interval: '1m', rules: alerts.filter((alert) => alert.readsHistory).map(toRule) },
  ];
}

/** Labels and annotations are run as templates, so a user's braces are written as a string. */
function literal(text: string): string {
  return text.replaceAll('{{', '{{ "{{" }}');
}

function labelsOf({ severity, cause }: Alert, options: Options, escape: (text: string) => string) {
  const labels = { severity: options.severities[severity], ...(cause && { cause }), ...options.labels };
  return Object.fromEntries(Object.entries(labels).map(([name, value]) => [name, escape(value)]));
}

function annotationsOf(alert: Alert, { runbookUrl }: Options, value: string) {
  const text: Placeholders = {
    label: (name) => `{{ or $labels.${prometheusLabel(name)} "(none)" }}`,
    share: `{{ humanizePercentage ${value} }}`,
    number: `{{ humanize ${value} }}`,
  };
  return {
    summary: alert.summary,
    description: alert.describe(text),
    [runbookUrl ? 'runbook_url' : 'runbook']: runbookOf(alert, runbookUrl),
  };
}

export function prometheusRules(alerts: Alert[], options: Options) {
  return {
    groups: groupsOf(alerts, (alert) => ({
      alert: alert.name,
      expr: alert.promql,
      for: duration(alert.forSeconds),
      labels: labelsOf(alert, options, literal),
      annotations: annotationsOf(alert, options, '$value'),
    })),
  };
}

export function grafanaRules(alerts: Alert[], options: Options) {
  const groups = groupsOf(alerts, (alert) => ({
    uid: `rw-${slugOf(titleOf(alert))}`,
    title: titleOf(alert),
    condition: 'B',
    data: [
      {
        refId: 'A',
        datasourceUid: options.datasource,
        relativeTimeRange: { from: 600, to: 0 },
        model: { refId: 'A', expr: alert.promql, instant: true, range: false },
      },
      {
        refId: 'B',
        datasourceUid: '__expr__',
        relativeTimeRange: { from: 0, to: 0 },
        model: { refId: 'B', type: 'math', expression: '$A > 0' },
      },
    ],
    for: duration(alert.forSeconds),
    // The query gives nothing while all is well.
    noDataState: 'OK',
    execErrState: 'Error',
    // Provisioning reads $NAME in a label from the environment.
    labels: labelsOf(alert, options, (text) => literal(text).split('$').join('$$')),
    annotations: annotationsOf(alert, options, '$values.A.Value'),
  }));
  return { apiVersion: 1, groups: groups.map((group) => ({ orgId: 1, folder: 'ratewatch', ...group })) };
}
