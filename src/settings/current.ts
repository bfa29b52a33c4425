import { reportOnce } from '../platform/terminal.js';
import { type LoadedSettings, loadSettings } from './load.js';
import { SettingsError, stopsTheStart } from './problems.js';
import type { Settings } from './settings.js';

/** As the commands end on input that they cannot use. */
const EXIT_CODE = 2;

let atStart: LoadedSettings | undefined;
let current: Settings | undefined;

function unsafeToGoOn({ settings, problems }: LoadedSettings): boolean {
  return !settings.disabled && problems.some((problem) => stopsTheStart(problem, settings));
}

function reportIgnored({ problems }: LoadedSettings): void {
  for (const { message } of problems) reportOnce(message, `${message}. It is ignored.`);
}

/** The settings as an entry point finds them. Ends the process if it is not safe to go on: a throw would print a stack. */
export function startupSettings(): Settings {
  atStart ??= loadSettings();
  if (unsafeToGoOn(atStart)) {
    for (const problem of atStart.problems) {
      const effect = stopsTheStart(problem, atStart.settings) ? ' The app was not started.' : '';
      reportOnce(problem.message, `${problem.message}.${effect}`);
    }
    process.exit(EXIT_CODE);
  }
  reportIgnored(atStart);
  return atStart.settings;
}

/**
 * The settings in force. The variables are read at the first call, by when the app has loaded its `.env` file.
 * Where no entry point has checked them, it throws if it is not safe to go on.
 */
export function currentSettings(): Settings {
  if (current) return current;
  const loaded = loadSettings(process.env, atStart);
  if (!atStart && unsafeToGoOn(loaded)) {
    throw new SettingsError(loaded.problems.map(({ message }) => `${message}.`).join(' '));
  }
  reportIgnored(loaded);
  return (current = loaded.settings);
}
