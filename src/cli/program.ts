import { createRequire } from 'node:module';
import { Command } from 'commander';
import { addDashboardsCommand } from './dashboards.js';
import { addDemoCommand } from './demo.js';
import { addDlqCommand } from './dlq.js';
import { addDoctorCommand } from './doctor.js';
import { EXIT } from './exit.js';
import { addPlanCommand } from './plan.js';
import { addReportCommand } from './report.js';
import { runProgram } from './run-program.js';
import { addRunCommand } from './run.js';

const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };

const program = new Command('ratewatch')
  .description('See what your LLM calls do against rate limits.')
  .version(version)
  .enablePositionalOptions()
  .showHelpAfterError('Add --help for usage and examples.')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT.ok : EXIT.cannotRun));

// A file per command. Each adds itself with `program.command(...)`, and imports its heavy parts inside its action.
// An action throws an Error to stop with that message.
const commands: ((program: Command) => void)[] = [
  addDemoCommand,
  addRunCommand,
  addReportCommand,
  addPlanCommand,
  addDoctorCommand,
  addDashboardsCommand,
  addDlqCommand,
];
for (const addCommand of commands) addCommand(program);

void runProgram(program, process.argv.slice(2));
