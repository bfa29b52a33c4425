import { safeSettings } from '../settings/current.js';
import { endLike, type Ending, runChild } from './child.js';
import { EXIT } from './exit.js';
import type { ReportFlags } from './options.js';
import { say, sayError } from './output.js';
import { type Recording, withRecording } from './recording.js';
import { checkWritable } from './writable.js';

// As a shell gives them.
const NOT_EXECUTABLE = 126;
const NOT_FOUND = 127;

async function recordAndReport(
  command: string[],
  flags: ReportFlags,
  { log, env, wanted }: Recording,
): Promise<Ending> {
  let ending: Ending;
  try {
    const NODE_OPTIONS = [process.env.NODE_OPTIONS, env.NODE_OPTIONS].filter(Boolean).join(' ');
    ending = await runChild(command, { ...process.env, ...env, NODE_OPTIONS });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    await say(`cannot start the command (${code}). For a script, name Node too: ratewatch run -- node app.js`);
    return { code: code === 'ENOENT' ? NOT_FOUND : NOT_EXECUTABLE, signal: null };
  }

  let ownCode: number;
  try {
    const { presentReport } = await import('./present.js');
    process.stderr.write('\n');
    ownCode = (await presentReport([log], { ...flags, wanted, stream: process.stderr })) ? EXIT.ok : EXIT.failed;
  } catch (error) {
    await sayError(error);
    ownCode = EXIT.cannotRun;
  }
  return ending.code === 0 ? { code: ownCode, signal: null } : ending;
}

/** The command's own failure always wins over ours. */
export async function runAndReport(command: string[], flags: ReportFlags & { log?: string }): Promise<void> {
  // The command itself reports the settings that it ignores.
  const { log, disabled } = safeSettings().settings;
  if (disabled && flags.failOn) throw new Error('--fail-on would pass whatever happens, since ratewatch is disabled.');
  if (flags.html) checkWritable(flags.html, 'page');
  endLike(await withRecording(flags.log ?? log, (recording) => recordAndReport(command, flags, recording)));
}
