import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { RUN_VARIABLE } from '../report/log/records.js';
import { touch } from './writable.js';

const PRELOAD = new URL('../entries/register.js', import.meta.url).href;

export interface Recording {
  log: string;
  /** A scratch folder, removed afterwards. */
  folder: string;
  /** Variables that put a command and its children under the preload. */
  env: NodeJS.ProcessEnv;
  /** Tells this recording's lines from others in the same file. */
  wanted(text: string): boolean;
}

/** Prepares a recording into `file`, or else into a file that lasts as long as `use`. */
export async function withRecording<T>(file: string | undefined, use: (recording: Recording) => Promise<T>) {
  const folder = mkdtempSync(join(tmpdir(), 'ratewatch-'));
  const log = file ? resolve(file) : join(folder, 'log.jsonl');
  const id = randomBytes(6).toString('base64url');
  const env = { NODE_OPTIONS: `--import=${PRELOAD}`, RATEWATCH_LOG: log, [RUN_VARIABLE]: id };
  const mark = `"writer":"${id}.`;
  try {
    touch(log, 'log');
    return await use({ log, folder, env, wanted: (text) => text.includes(mark) });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
