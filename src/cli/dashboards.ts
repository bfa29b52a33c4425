import { readFile } from 'node:fs/promises';
import type { Command } from 'commander';
import type { Flags } from '../dashboards/options.js';
import { THRESHOLDS } from '../dashboards/thresholds.js';
import { printable } from '../platform/terminal.js';
import { examples } from './help.js';

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

async function writeDashboards({ out, ...flags }: Flags & { out: string }): Promise<void> {
  const { readOptions } = await import('../dashboards/options.js');
  const { dashboardFiles, GRAFANA_DASHBOARD, writeFiles } = await import('../dashboards/files.js');
  if (out === '') throw new Error('--out needs the name of a folder.');
  const shipped = await readFile(new URL(`../../dashboards/${GRAFANA_DASHBOARD}`, import.meta.url), 'utf8');
  const files = dashboardFiles(JSON.parse(shipped), readOptions(flags));
  await writeFiles(out, files);
  console.log(`Wrote ${files.size} files to ${printable(out)}, in grafana/, prometheus/ and datadog/.`);
}

export function addDashboardsCommand(program: Command): void {
  const thresholds = Object.entries(THRESHOLDS).map(
    ([name, { value, meaning }]) => `  ${`${name}=${value}`.padEnd(22)}${meaning}`,
  );
  program
    .command('dashboards')
    .description('write dashboards and alerts for Grafana, Prometheus and Datadog')
    .requiredOption('--out <dir>', 'the folder to write to; files of the same names are replaced')
    .option('--threshold <name=value>', 'change a threshold (repeatable)', collect)
    .option('--label <name=value>', 'add a label to every alert (repeatable)', collect)
    .option('--severity <tier=value>', 'rename the tier info, warning or critical (repeatable)', collect)
    .option('--datasource <uid>', 'the data source of Grafana\'s alerts (default: "prometheus")')
    .option('--runbook-url <url>', 'where you keep docs/runbook.md, for a link in each alert')
    .addHelpText('after', `\nThresholds and their defaults:\n${thresholds.join('\n')}`)
    .addHelpText(
      'after',
      examples(
        'ratewatch dashboards --out monitoring',
        'ratewatch dashboards --out monitoring --threshold limitWarning=80% --label team=search',
      ),
    )
    .action(writeDashboards);
}
