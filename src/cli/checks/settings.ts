import { accessSync, constants, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { DEFAULT_FILE, type LoadedSettings } from '../../settings/load.js';
import { isFatal } from '../../settings/problems.js';
import type { Check } from './check.js';

const subject = 'Settings';

export function checkSettings({ settings, problems, file }: LoadedSettings): Check[] {
  const failures = problems.map((problem): Check => {
    const effect = isFatal(problem, settings) ? 'the app will not start' : 'it is ignored';
    return { status: 'failed', subject, text: `${problem.message}.`, fix: `Correct it: until then ${effect}.` };
  });
  if (settings.disabled) {
    const fix = 'Unset RATEWATCH_DISABLED, and `disabled` in the settings file.';
    failures.push({ status: 'failed', subject, text: 'ratewatch is disabled, so nothing is watched.', fix });
  }
  if (failures.length > 0) return failures;
  const protection = settings.protect === 'shadow' ? 'in shadow mode' : settings.protect ? 'on' : 'off';
  const source = file ? `${file} is valid` : `no ${DEFAULT_FILE} here`;
  return [{ status: 'ok', subject, text: `${source}; protection is ${protection}` }];
}

export function checkLog(log: string | undefined): Check {
  if (!log) return { status: 'off', subject: 'Log', text: 'RATEWATCH_LOG is not set' };
  const path = resolve(log);
  const fix = 'Set RATEWATCH_LOG to a file in a folder that exists and is writable.';
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) return { status: 'failed', subject: 'Log', text: `${path} is a folder.`, fix };
    accessSync(stats ? path : dirname(path), constants.W_OK);
    return { status: 'ok', subject: 'Log', text: `${path} can be written` };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return { status: 'failed', subject: 'Log', text: `${path} cannot be written (${code}).`, fix };
  }
}
