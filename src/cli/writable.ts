import { appendFileSync, existsSync, realpathSync, rmSync } from 'node:fs';

/** Makes the file if it is missing. `what` names it in the error. */
export function touch(file: string, what: string): void {
  try {
    appendFileSync(file, '');
  } catch (error) {
    throw cannotWrite(file, what, error);
  }
}

/** Fails before the work whose result the file is to hold, and leaves nothing behind. */
export function checkWritable(file: string, what: string): void {
  const existed = existsSync(file);
  touch(file, what);
  if (!existed) rmSync(realpathSync(file));
}

export function cannotWrite(file: string, what: string, error: unknown): Error {
  const { code } = error as NodeJS.ErrnoException;
  return new Error(`cannot write the ${what} ${file} (${code}). Check that its folder exists and is writable.`);
}
