import type { Command } from 'commander';
import { EXIT } from './exit.js';
import { sayError } from './output.js';

/** Runs the command that the arguments name, and turns what it throws into a message and an exit code. */
export async function runProgram(program: Command, args: string[]): Promise<void> {
  // A reader such as `head` may leave early.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    process.exitCode = EXIT.cannotRun;
    await sayError(error);
  }
}
