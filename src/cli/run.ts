import type { Command } from 'commander';
import { examples } from './help.js';
import { failOnOption, htmlOption, priceOption, type ReportFlags } from './options.js';

export function addRunCommand(program: Command): void {
  program
    .command('run')
    .description('run a Node command and its children under ratewatch, then print the report on stderr')
    .usage('[options] -- <command...>')
    .argument('<command...>', 'the command, with its arguments')
    .passThroughOptions()
    .option('--log <file>', 'keep the log in this file (default: RATEWATCH_LOG, or else none is kept)')
    .addOption(htmlOption())
    .addOption(failOnOption())
    .addOption(priceOption())
    .addHelpText(
      'after',
      examples(
        'ratewatch run -- node app.js',
        'ratewatch run --html report.html --log calls.jsonl -- npm start',
        'ratewatch run --fail-on error -- npm test',
      ),
    )
    .action(async (command: string[], flags: ReportFlags & { log?: string }) => {
      const { runAndReport } = await import('./run-and-report.js');
      await runAndReport(command, flags);
    });
}
