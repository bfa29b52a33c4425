import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { isatty } from 'node:tty';

export interface Ending {
  code: number | null;
  signal: NodeJS.Signals | null;
}

const PASSED_ON: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP', 'SIGUSR2'];
const FROM_KEYBOARD: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];
/** A shell or npm can die of a signal a moment before the process beneath it has written its last lines. */
const STRAGGLERS_MS = 200;

/** Runs a command on our own stdio, passing signals on to it. Rejects if it cannot start. */
export async function runChild([file, ...args]: string[], env: NodeJS.ProcessEnv): Promise<Ending> {
  let signalled = false;
  const passOn = (signal: NodeJS.Signals) => {
    signalled = true;
    // A terminal signals the child itself, and many apps take a second Ctrl-C as an order to stop at once.
    if (!FROM_KEYBOARD.includes(signal) || ![0, 1, 2].some((fd) => isatty(fd))) child.kill(signal);
  };
  for (const signal of PASSED_ON) process.on(signal, passOn);
  const child = spawn(file!, args, { env, stdio: 'inherit' });
  try {
    const [code, signal] = (await once(child, 'exit')) as [Ending['code'], Ending['signal']];
    if (signalled) await sleep(STRAGGLERS_MS);
    return { code, signal };
  } finally {
    for (const signal of PASSED_ON) process.off(signal, passOn);
  }
}

/** Ends this process as the child ended, so that a shell sees no difference. */
export function endLike({ code, signal }: Ending): void {
  process.exitCode = signal ? 128 + constants.signals[signal] : (code ?? 0);
  if (signal && PASSED_ON.includes(signal)) process.kill(process.pid, signal);
}
