import { execFile } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { ROOT, scratchFolder } from '#support/run-app.js';
import { series } from '../../dashboards/rule-cases/fixtures.js';
import { generate, SHIPPED } from '../../dashboards/support.js';

/** Rejects, with promtool's account of the fault, unless it succeeds. */
const promtool = async (...args) => (await promisify(execFile)('promtool', args)).stdout;

test('the rules survive every trap in rules.test.yaml', { timeout: 600_000 }, async () => {
  expect(await promtool('test', 'rules', join(SHIPPED, 'prometheus/rules.test.yaml'))).toContain('SUCCESS');
});

test("the Compose file's Prometheus settings and the rules are valid", async () => {
  const folder = scratchFolder();
  cpSync(join(ROOT, 'collector/compose/prometheus.yaml'), join(folder, 'prometheus.yaml'));
  cpSync(join(SHIPPED, 'prometheus/rules.yaml'), join(folder, 'rules.yaml'));
  expect(await promtool('check', 'config', '--lint-fatal', join(folder, 'prometheus.yaml'))).toContain('rules found');
});

test("an alert says what is wrong and where, and a user's label comes out as it went in", async () => {
  const team = 'a: "b" {{ $value }} {{{x}}} $HOME \\n\n# é';
  const { out } = await generate(['--label', `team=${team}`, '--label', 'pager=no']);
  const anomaly = { agent: undefined, anomalyKind: 'null_result', anomalySeverity: 'error' };
  const expected = {
    exp_labels: { severity: 'warning', job: 'app', ratewatch_anomaly_kind: 'null_result', team, pager: 'no' },
    exp_annotations: {
      summary: 'Something failed that may have thrown no error.',
      description: 'null_result in agent (none) of app: 3 in 10 minutes.',
      runbook: 'node_modules/ratewatch/docs/runbook.md#ratewatchsilentfailure',
    },
  };
  const tests = [
    {
      interval: '1m',
      input_series: [series('anomalies', anomaly, '3x2')],
      alert_rule_test: [{ eval_time: '1m', alertname: 'RatewatchSilentFailure', exp_alerts: [expected] }],
    },
  ];
  const file = join(out, 'prometheus/labels.test.yaml');
  writeFileSync(file, stringify({ rule_files: ['rules.yaml'], tests }, { version: '1.1' }));
  expect(await promtool('test', 'rules', file)).toContain('SUCCESS');
});
