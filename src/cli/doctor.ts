import type { Command } from 'commander';
import { EXIT } from './exit.js';
import { examples } from './help.js';

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description("check the set-up: Node, settings, SDK hooks, the endpoint and the store; run it in the app's folder")
    .addHelpText(
      'after',
      examples('ratewatch doctor', 'OTEL_EXPORTER_OTLP_ENDPOINT=http://localhost:4318 ratewatch doctor'),
    )
    .action(async () => {
      const { runChecks } = await import('./checks/all.js');
      if (!(await runChecks())) process.exitCode = EXIT.failed;
    });
}
