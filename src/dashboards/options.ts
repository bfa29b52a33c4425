// What a user may change in the generated files, read from the command line and checked.
import { ATTRIBUTES } from '../events/attributes.js';
import { SEVERITIES, type Severity } from './alerts/alert.js';
import { prometheusLabel, type Label } from './series.js';
import { DEFAULT_THRESHOLDS, THRESHOLDS, type ThresholdName, type Thresholds } from './thresholds.js';

export interface Options {
  thresholds: Thresholds;
  /** Added to every alert, for routing. */
  labels: Record<string, string>;
  /** The value of the label `severity` for each tier. */
  severities: Record<Severity, string>;
  /** The uid of the data source that Grafana's alerts query. */
  datasource: string;
  runbookUrl?: string;
}

export interface Flags {
  threshold?: string[];
  label?: string[];
  severity?: string[];
  datasource?: string;
  runbookUrl?: string;
}

const LARGEST_THRESHOLD = 1e9;
// A fixed label would overwrite one of these, and so merge the alerts that it tells apart.
const OWN_LABELS = [
  'alertname',
  'severity',
  'cause',
  ...(['service', ...Object.keys(ATTRIBUTES)] as Label[]).map(prometheusLabel),
];

function pairsOf(flag: string, texts: string[] = []): [string, string][] {
  return texts.map((text) => {
    const [, name, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
    if (!name || !value) throw new Error(`${flag} takes NAME=VALUE, but got "${text}".`);
    return [name, value];
  });
}

function oneOf<Name extends string>(names: readonly Name[], what: string, text: string): Name {
  const name = names.find((known) => known.toLowerCase() === text.toLowerCase());
  if (!name) throw new Error(`There is no ${what} "${text}". Choose from: ${names.join(', ')}.`);
  return name;
}

function thresholdOf([key, text]: [string, string]): [ThresholdName, number] {
  const name = oneOf(Object.keys(THRESHOLDS) as ThresholdName[], 'threshold', key);
  const isShare = THRESHOLDS[name].unit === 'share';
  const value = Number(isShare ? text.replace(/%$/, 'e-2') : text);
  if (value > 0 && value <= (isShare ? 1 : LARGEST_THRESHOLD)) return [name, value];
  const expected = isShare ? 'a share above 0 and up to 1, such as 0.8 or 80%' : 'a number above 0 and up to a billion';
  throw new Error(`The threshold ${name} must be ${expected}, but got "${text}".`);
}

function checkLabel(name: string): void {
  if (!/^[a-z]\w*$/i.test(name)) {
    throw new Error(`The label name "${name}" must start with a letter and hold only letters, digits and underscores.`);
  }
  if (OWN_LABELS.includes(name)) {
    const hint =
      name === 'severity' ? 'Rename a tier with --severity, such as --severity critical=page.' : 'Choose another name.';
    throw new Error(`The alerts set the label "${name}" themselves. ${hint}`);
  }
}

export function readOptions({ threshold, label, severity, datasource = 'prometheus', runbookUrl }: Flags): Options {
  const thresholds = {
    ...DEFAULT_THRESHOLDS,
    ...Object.fromEntries(pairsOf('--threshold', threshold).map(thresholdOf)),
  };
  if (thresholds.limitWarning > thresholds.limitCritical) {
    throw new Error(
      `limitWarning (${thresholds.limitWarning}) must not be above limitCritical (${thresholds.limitCritical}).`,
    );
  }

  const labels = Object.fromEntries(pairsOf('--label', label));
  Object.keys(labels).forEach(checkLabel);

  const severities = { info: 'info', warning: 'warning', critical: 'critical' };
  for (const [tier, value] of pairsOf('--severity', severity)) severities[oneOf(SEVERITIES, 'severity', tier)] = value;
  if (severities.warning === severities.critical) {
    throw new Error(
      'The tiers warning and critical need different names, since nothing else tells their alerts apart.',
    );
  }

  if (!/^[\w-]{1,40}$/.test(datasource)) {
    throw new Error(`--datasource takes a uid of up to 40 letters, digits, "-" and "_", but got "${datasource}".`);
  }
  // Braces would run as a template, and in Datadog "@" would notify someone.
  if (runbookUrl !== undefined && !/^https?:\/\/[^\s{}@#]+$/.test(runbookUrl)) {
    throw new Error('--runbook-url takes an http or https address with no spaces, braces, "@" or "#".');
  }
  return { thresholds, labels, severities, datasource, runbookUrl };
}
