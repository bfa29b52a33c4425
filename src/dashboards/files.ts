import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { baselineAlerts } from './alerts/baselines.js';
import { failureAlerts } from './alerts/failures.js';
import { limitAlerts } from './alerts/limits.js';
import { grafanaRules, prometheusRules } from './alerts/rules.js';
import { datadogDashboard } from './datadog/dashboard.js';
import { datadogMonitors } from './datadog/monitors.js';
import { withMarks, type GrafanaPanel } from './grafana/marks.js';
import type { Options } from './options.js';

export const GRAFANA_DASHBOARD = 'grafana/ratewatch.json';

const toJson = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

export function toYaml(value: object): string {
  // Prometheus and Grafana read YAML 1.1, in which a bare `no` is not text.
  const body = stringify(value, { version: '1.1', lineWidth: 0, aliasDuplicateObjects: false });
  return `# Generated. For other thresholds or labels, see: npx ratewatch dashboards --help\n${body}`;
}

/** The text of every file, by its path. */
export function dashboardFiles(grafanaDashboard: GrafanaPanel, options: Options): Map<string, string> {
  const { thresholds } = options;
  const alerts = [limitAlerts, baselineAlerts, failureAlerts].flatMap((alertsOf) => alertsOf(thresholds));
  const files = new Map([
    [GRAFANA_DASHBOARD, toJson(withMarks(grafanaDashboard, thresholds))],
    ['grafana/alerts.yaml', toYaml(grafanaRules(alerts, options))],
    ['prometheus/rules.yaml', toYaml(prometheusRules(alerts, options))],
    ['datadog/dashboard.json', toJson(datadogDashboard(thresholds))],
  ]);
  for (const [name, monitor] of datadogMonitors(alerts, options))
    files.set(`datadog/monitors/${name}.json`, toJson(monitor));
  return files;
}

export async function writeFiles(folder: string, files: Map<string, string>): Promise<void> {
  for (const [name, text] of files) {
    const path = join(folder, name);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text);
  }
}
