import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ObjectSerializer } from '@datadog/datadog-api-client/dist/packages/datadog-api-client-v1/models/ObjectSerializer.js';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { ROOT, runApp, scratchFolder } from '#support/run-app.js';
import { THRESHOLDS } from '../../dist/dashboards/thresholds.js';
import { ATTRIBUTES } from '../../dist/events/attributes.js';
import { METRICS } from '../../dist/events/metrics.js';
import { datadogUses, readGenerated, SHIPPED, textsIn } from './support.js';

const { grafana, panels, rules, grafanaRules, datadog, widgets, monitors } = readGenerated();
const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const distinct = (values) => new Set(values).size === values.length;

test('dashboards/ is what the source generates (if not, run: npm run dashboards)', async () => {
  const out = scratchFolder();
  const { stderr } = await runApp({ file: join(ROOT, 'scripts/write-dashboards.js'), preload: null, args: [out] });
  expect(stderr).toBe('');
  expect(textsIn(SHIPPED)).toEqual(textsIn(out));
});

describe('Grafana', () => {
  test('every query takes its data source from the variable, and every filter is used', () => {
    const targets = panels.flatMap((panel) => panel.targets);
    expect(new Set([...panels, ...targets].map(({ datasource }) => datasource.uid))).toEqual(
      new Set(['${datasource}']),
    );
    expect(grafana.templating.list.map(({ name }) => name)).toEqual([
      'datasource',
      'service',
      'provider',
      'model',
      'agent',
    ]);
    const used = targets.flatMap(({ expr }) => expr.match(/(?<=\$)[a-z]+/g));
    expect(new Set(used)).toEqual(new Set(['service', 'provider', 'model', 'agent']));
  });

  test('panels have their own ids and titles, and do not overlap', () => {
    expect(distinct(panels.map(({ id }) => id))).toBe(true);
    expect(distinct(panels.map(({ title }) => title))).toBe(true);
    const cells = panels.flatMap(({ gridPos: { x, y, w, h } }) =>
      Array.from({ length: w * h }, (_, index) => `${x + (index % w)},${y + Math.floor(index / w)}`),
    );
    expect(distinct(cells)).toBe(true);
  });

  test.each(['TPM', 'RPM'])('%s by pool and by agent is on the first screen, with a line at 70%%', (rate) => {
    const found = panels.filter(({ title }) => title.startsWith(`${rate} limit used`));
    expect(found).toHaveLength(2);
    for (const { gridPos, fieldConfig } of found) {
      expect(gridPos.y + gridPos.h).toBeLessThanOrEqual(21);
      expect(fieldConfig.defaults.thresholds.steps[1].value).toBe(0.7);
      expect(fieldConfig.defaults.custom.thresholdsStyle.mode).toBe('dashed');
    }
  });

  test('its alerts are the Prometheus rules, with ids that it accepts', () => {
    expect(grafanaRules.map((rule) => [rule.data[0].model.expr, rule.for, rule.labels])).toEqual(
      rules.map((rule) => [rule.expr, rule.for, rule.labels]),
    );
    expect(distinct(grafanaRules.map(({ uid }) => uid))).toBe(true);
    expect(distinct(grafanaRules.map(({ title }) => title))).toBe(true);
    for (const rule of grafanaRules)
      expect(rule).toMatchObject({ uid: expect.stringMatching(/^[\w-]{1,40}$/), noDataState: 'OK' });
  });
});

describe('Datadog', () => {
  /** The client keeps what it cannot read, instead of throwing. */
  function unreadParts(value, path = '') {
    if (typeof value !== 'object' || value === null) return [];
    const own = value._unparsed || value.additionalProperties ? [path] : [];
    return [...own, ...Object.entries(value).flatMap(([key, part]) => unreadParts(part, `${path}/${key}`))];
  }

  test("the files load in the official client's models with nothing left over", () => {
    expect(unreadParts(ObjectSerializer.deserialize(datadog, 'Dashboard'))).toEqual([]);
    expect(unreadParts(ObjectSerializer.deserialize(monitors, 'Array<Monitor>'))).toEqual([]);
    const misspelt = { ...monitors[0], options: { treshold: 1 } };
    expect(unreadParts(ObjectSerializer.deserialize(misspelt, 'Monitor'))).toEqual(['/options']);
  });

  test('queries name only our metrics, and only the tags that each has', () => {
    const uses = datadogUses();
    expect(uses.length).toBeGreaterThan(widgets.length + monitors.length);
    for (const { metric, tags } of uses) {
      const { labels } = Object.values(METRICS).find(({ name }) => name === metric);
      expect(['service', ...labels.map((label) => ATTRIBUTES[label])], metric).toEqual(expect.arrayContaining(tags));
    }
  });

  test('formulas hold only arithmetic on their own queries', () => {
    for (const { formulas, queries } of widgets.map(({ requests }) => requests[0])) {
      const text = formulas.map(({ formula }) => formula).join(' ');
      expect(text).not.toMatch(/[{}:]|\.as_/);
      expect(new Set(text.match(/query\d+/g))).toEqual(new Set(queries.map(({ name }) => name)));
    }
  });

  test('every alert has a monitor, whose threshold is that of its query and whose text names only its groups', () => {
    expect(new Set(monitors.map(({ name }) => name.split(' ')[0]))).toEqual(new Set(rules.map(({ alert }) => alert)));
    for (const { query, options, message } of monitors) {
      expect(Number(query.split(' ').at(-1))).toBe(options.thresholds.critical);
      const groups = /by \{(.*?)\}/.exec(query)[1].split(',');
      expect(groups).toEqual(expect.arrayContaining(message.match(/(?<=\{\{\[)[^\]]+/g)));
    }
  });
});

test('every alert has its section in the runbook, and every threshold its row in the docs', () => {
  const sections = read('docs/runbook.md').match(/(?<=^## )Ratewatch\w+$/gm);
  expect(new Set(sections)).toEqual(new Set(rules.map(({ alert }) => alert)));
  for (const { alert, annotations } of rules)
    expect(annotations.runbook).toContain(`runbook.md#${alert.toLowerCase()}`);
  for (const [name, { value }] of Object.entries(THRESHOLDS))
    expect(read('docs/dashboards.md')).toContain(`| \`${name}\` | ${value} |`);
});

test('the Compose file opens ports on localhost only, and mounts files that exist', () => {
  const services = Object.values(parse(read('collector/compose.yaml')).services);
  const ports = services.flatMap((service) => service.ports ?? []);
  expect(ports).toHaveLength(4);
  for (const port of ports) expect(port).toMatch(/^127\.0\.0\.1:/);
  for (const mount of services.flatMap(({ volumes }) => volumes).filter((volume) => volume.startsWith('.'))) {
    expect(parse(read(join('collector', mount.split(':')[0])))).toBeTypeOf('object');
  }
});
