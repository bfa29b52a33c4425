import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { parse } from 'yaml';
import { ROOT, runApp, scratchFolder } from '#support/run-app.js';

export const SHIPPED = join(ROOT, 'dashboards');

/** The text of every file under a folder, by its path. */
export function textsIn(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path, 'utf8')]));
}

/** The parts of a folder of generated files, parsed as their back ends do. */
export function readGenerated(folder = SHIPPED) {
  const texts = textsIn(folder);
  const rulesIn = (name) => parse(texts[name], { version: '1.1' }).groups.flatMap(({ rules }) => rules);
  const grafana = JSON.parse(texts['grafana/ratewatch.json']);
  const datadog = JSON.parse(texts['datadog/dashboard.json']);
  return {
    grafana,
    panels: grafana.panels.flatMap((panel) => (panel.type === 'row' ? panel.panels : [panel])),
    rules: rulesIn('prometheus/rules.yaml'),
    grafanaRules: rulesIn('grafana/alerts.yaml'),
    datadog,
    widgets: datadog.widgets.flatMap((group) => group.definition.widgets.map(({ definition }) => definition)),
    monitors: Object.keys(texts)
      .filter((name) => name.startsWith('datadog/monitors/'))
      .map((name) => JSON.parse(texts[name])),
  };
}

/** Each metric that the Datadog files query, with the tags that the query names. */
export function datadogUses({ datadog, widgets, monitors } = readGenerated()) {
  const prefixes = Object.fromEntries(datadog.template_variables.map(({ name, prefix }) => [`$${name}`, prefix]));
  const queries = [...widgets.flatMap(({ requests }) => requests[0].queries), ...monitors].map(({ query }) => query);
  return queries.flatMap((query) =>
    [...query.matchAll(/:([\w.]+)\{([^}]*)\}(?: by \{([^}]*)\})?/g)].map(([, metric, scope, by = '']) => {
      const terms = scope.replace(/ IN \([^)]*\)|:\w+/g, '').split(/,| AND /);
      const tags = [...terms, ...by.split(',')].filter((term) => term && term !== '*');
      return { metric, tags: tags.map((tag) => prefixes[tag] ?? tag) };
    }),
  );
}

/** Runs `ratewatch dashboards` into a new folder. */
export async function generate(args, packageFolder = ROOT) {
  const out = join(scratchFolder(), 'out');
  const file = join(packageFolder, 'dist/cli/main.js');
  return { out, ...(await runApp({ file, preload: null, args: ['dashboards', '--out', out, ...args] })) };
}
