import type { Command } from 'commander';
import { examples } from './help.js';
import { htmlOption } from './options.js';

export function addDemoCommand(program: Command, app = new URL('../demo/fetch-app.js', import.meta.url)): void {
  program
    .command('demo')
    .description('watch a small pipeline fail silently against a simulated provider; needs no key or network')
    .option('--log <file>', "keep the pipeline's log in this file")
    .addOption(htmlOption())
    .addHelpText('after', examples('ratewatch demo', 'ratewatch demo --html report.html --log calls.jsonl'))
    .action(async (flags: { log?: string; html?: string }) => {
      const { showDemo } = await import('./show-demo.js');
      await showDemo(app, flags);
    });
}
