import type { Label } from '../series.js';

export const SEVERITIES = ['info', 'warning', 'critical'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** How a back end writes the alert's labels and value into its text. */
export interface Placeholders {
  label(name: Label): string;
  share: string;
  number: string;
}

/** One Datadog monitor. It fires when `query`, reduced as `over` says, is at or above `threshold`. */
export interface MonitorCondition {
  /** Tells apart the monitors of one alert. */
  variant?: string;
  over: string;
  query: string;
  threshold: number;
  /** It fires only above the threshold. */
  exclusive?: true;
  /** For `anomalies()`: the time that is judged. */
  anomalyWindow?: string;
  /** Stands in for the alert's description, where the monitor's value means something else. */
  describe?(text: Placeholders): string;
}

export interface Alert {
  /** The tiers of one symptom share a name, and a section of the runbook. */
  name: string;
  severity: Severity;
  /** Tells apart the rules of one name and severity. */
  cause?: string;
  summary: string;
  describe(text: Placeholders): string;
  /** Gives a series, with a value above zero, wherever the condition holds. */
  promql: string;
  forSeconds: number;
  /** It reads hours of history, and so is evaluated less often. */
  readsHistory?: true;
  monitors: MonitorCondition[];
}

/** What tells this rule from the others of its name. */
function qualifiers({ severity, cause }: Alert): string[] {
  return [...(severity === 'critical' ? [severity] : []), ...(cause ? [cause] : [])];
}

export function titleOf(alert: Alert, variant?: string): string {
  const words = [...qualifiers(alert), ...(variant ? [variant] : [])];
  return words.length > 0 ? `${alert.name} (${words.join(', ')})` : alert.name;
}

/** A title as a file name or an id, such as `token-limit-near-critical`. */
export function slugOf(title: string): string {
  return title
    .replace('Ratewatch', '')
    .split(/\W+|(?=[A-Z])/)
    .filter(Boolean)
    .join('-')
    .toLowerCase();
}

export function runbookOf({ name }: Alert, url = 'node_modules/ratewatch/docs/runbook.md'): string {
  return `${url}#${name.toLowerCase()}`;
}
