import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT } from '#support/run-app.js';
import { readOptions } from '../../dist/dashboards/options.js';
import { THRESHOLDS } from '../../dist/dashboards/thresholds.js';
import { generate, readGenerated, SHIPPED, textsIn } from './support.js';

/** What npm would install, outside the repository and so out of reach of the dev dependencies. */
function installedCopy() {
  const folder = mkdtempSync(join(tmpdir(), 'ratewatch-installed-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const name of ['package.json', 'dist', 'dashboards'])
    cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  for (const name of Object.keys(JSON.parse(readFileSync(join(ROOT, 'package.json'))).dependencies)) {
    const link = join(folder, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules', name), link);
  }
  return folder;
}

test('with no dev dependency, it writes the shipped files', async () => {
  const { out, code, stdout, stderr } = await generate([], installedCopy());
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toContain(out);
  const { 'prometheus/rules.test.yaml': _tests, ...shipped } = textsIn(SHIPPED);
  expect(textsIn(out)).toEqual(shipped);
});

test('a threshold moves the alerts and the lines of both dashboards', async () => {
  const { out } = await generate(['--threshold', 'limitWarning=55%', '--threshold', 'LIMITCRITICAL=0.85']);
  const { rules, grafanaRules, monitors, panels, widgets } = readGenerated(out);
  const titled = ({ title }) => title === 'TPM limit used, by pool';
  expect(rules[0].expr).toMatch(/>= 0\.55$/);
  expect(rules[1].expr).toContain('>= 0.85\n');
  expect(grafanaRules[0].data[0].model.expr).toBe(rules[0].expr);
  expect(monitors.find(({ name }) => name === 'RatewatchTokenLimitNear (charged)').query).toMatch(/>= 0\.55$/);
  expect(panels.find(titled).fieldConfig.defaults.thresholds.steps.map(({ value }) => value)).toEqual([
    null,
    0.55,
    0.85,
  ]);
  expect(widgets.find(titled).markers.map(({ value }) => value)).toEqual(['y = 0.55', 'y = 0.85']);
});

test('every threshold reaches the rules and the monitors', async () => {
  const values = Object.keys(THRESHOLDS).map((name, index) => [name, `0.${index + 10}7`]);
  const { out } = await generate(values.flatMap((pair) => ['--threshold', pair.join('=')]));
  const { rules, monitors } = readGenerated(out);
  const missingFrom = (parts) =>
    values.filter(([, value]) => !JSON.stringify(parts).includes(value)).map(([name]) => name);
  expect(missingFrom(rules)).toEqual([]);
  // Datadog's own anomaly detection judges the retries.
  expect(missingFrom(monitors)).toEqual(['retryMinRise', 'retryMinCount']);
});

test('labels, tier names, the data source and the runbook reach every alert, as text', async () => {
  const { out } = await generate(
    [
      ['--label', 'team=a=b: "$HOME" {{ $value }}\n# c'],
      ['--label', 'pager=no'],
      ['--severity', 'critical=page'],
      ['--datasource', 'grafanacloud-prom'],
      ['--runbook-url', 'https://example.com/runbook'],
    ].flat(),
  );
  const { rules, grafanaRules, monitors } = readGenerated(out);
  for (const { labels, annotations, alert } of rules) {
    expect(labels).toMatchObject({ team: 'a=b: "$HOME" {{ "{{" }} $value }}\n# c', pager: 'no' });
    expect(annotations.runbook_url).toBe(`https://example.com/runbook#${alert.toLowerCase()}`);
  }
  expect(new Set(rules.map(({ labels }) => labels.severity))).toEqual(new Set(['info', 'warning', 'page']));
  for (const { labels, data } of grafanaRules) {
    expect(labels.team).toBe('a=b: "$$HOME" {{ "{{" }} $$value }}\n# c');
    expect(data[0].datasourceUid).toBe('grafanacloud-prom');
  }
  for (const { tags, message } of monitors) {
    expect(tags).toContain('pager:no');
    expect(message).toContain('https://example.com/runbook#');
  }
});

test('a wrong option stops it before it writes anything', async () => {
  const { out, code, stderr } = await generate(['--threshold', 'limitWarning=80']);
  expect(code).toBe(2);
  expect(stderr).toContain('limitWarning must be a share above 0 and up to 1, such as 0.8 or 80%, but got "80"');
  expect(existsSync(out)).toBe(false);
});

test.each([
  [{ threshold: ['tpm=0.5'] }, 'no threshold "tpm". Choose from: limitWarning'],
  [{ threshold: ['limitWarning'] }, '--threshold takes NAME=VALUE'],
  [{ threshold: ['limitWarning=0.95'] }, 'must not be above limitCritical (0.9)'],
  [{ threshold: ['emptyMinRuns=20%'] }, 'emptyMinRuns must be a number'],
  [{ threshold: ['emptyMinRuns=0'] }, 'must be a number above 0'],
  [{ threshold: ['retryDeviations=Infinity'] }, 'must be a number'],
  [{ label: ['team='] }, '--label takes NAME=VALUE'],
  [{ label: ['my-team=a'] }, 'only letters, digits and underscores'],
  [{ label: ['__proto__=a'] }, 'must start with a letter'],
  [{ label: ['ratewatch_pool=a'] }, 'set the label "ratewatch_pool" themselves'],
  [{ label: ['severity=page'] }, '--severity critical=page'],
  [{ severity: ['fatal=page'] }, 'no severity "fatal"'],
  [{ severity: ['critical=warning'] }, 'need different names'],
  [{ datasource: '${HOME}' }, '--datasource takes a uid'],
  [{ runbookUrl: 'https://example.com/{{ x }}' }, '--runbook-url takes'],
])('%j is refused', (flags, message) => {
  expect(() => readOptions(flags)).toThrow(message);
});
