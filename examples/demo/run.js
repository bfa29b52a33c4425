// npm run demo [-- --html report.html]: `ratewatch demo`, with the official OpenAI and Anthropic SDKs in place of fetch.
import { Command } from 'commander';
import { addDemoCommand } from '../../dist/cli/demo.js';
import { runProgram } from '../../dist/cli/run-program.js';

const program = new Command();
addDemoCommand(program, new URL('app.js', import.meta.url));
await runProgram(program, ['demo', ...process.argv.slice(2)]);
