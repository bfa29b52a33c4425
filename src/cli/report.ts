import type { Command } from 'commander';
import { EXIT } from './exit.js';
import { examples } from './help.js';
import { failOnOption, htmlOption, priceOption, type ReportFlags } from './options.js';

export function addReportCommand(program: Command): void {
  program
    .command('report')
    .description('say what happened in a log: findings, use by agent, peaks against limits')
    .argument('<logs...>', 'files written through RATEWATCH_LOG, plain or .gz, in any order')
    .option('--json', 'print JSON, for scripts')
    .addOption(htmlOption())
    .addOption(failOnOption())
    .addOption(priceOption())
    .addHelpText(
      'after',
      examples(
        'ratewatch report calls.jsonl',
        'ratewatch report calls.jsonl calls.jsonl.1.gz --html incident.html',
        'ratewatch report calls.jsonl --json --price my-deployment=1.25,10',
      ),
    )
    .action(async (logs: string[], flags: ReportFlags & { json?: boolean }) => {
      const { presentReport } = await import('./present.js');
      if (!(await presentReport(logs, { ...flags, stream: process.stdout }))) process.exitCode = EXIT.failed;
    });
}
