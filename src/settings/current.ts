import { reportOnce } from '../platform/terminal.js';
import { type LoadedSettings, loadSettings } from './load.js';
import { isFatal, SettingsError } from './problems.js';
import type { Settings } from './settings.js';

/** As the commands end on input that they cannot use. */
const EXIT_CODE = 2;

let atStart: LoadedSettings | undefined;
let current: Settings | undefined;

/** All that is wrong, if any of it makes it unsafe to go on. */
function fatalMessage({ settings, problems }: LoadedSettings): string | undefined {
  if (settings.disabled || !problems.some((problem) => isFatal(problem, settings))) return undefined;
  return problems.map(({ message }) => `${message}.`).join(' ');
}

function reportIgnored({ problems }: LoadedSettings): void {
  for (const { message } of problems) reportOnce(message, `${message}. It is ignored.`);
}

/** Ends the process with one line. A throw would bury it under a line of our source and a stack. */
export function stopTheStart(message: string): never {
  reportOnce('start', `${message} The app was not started.`);
  process.exit(EXIT_CODE);
}

/** The settings as an entry point finds them. Ends the process if it is not safe to go on. */
export function startupSettings(): Settings {
  atStart ??= loadSettings();
  const fatal = fatalMessage(atStart);
  if (fatal) stopTheStart(fatal);
  reportIgnored(atStart);
  return atStart.settings;
}

/** Loads the settings without a word, and throws if it is not safe to go on. */
export function safeSettings(): LoadedSettings {
  const loaded = loadSettings();
  const fatal = fatalMessage(loaded);
  if (fatal) throw new SettingsError(fatal);
  return loaded;
}

/**
 * The settings in force. The variables are read at the first call, by when the app has loaded its `.env` file.
 * Where no entry point has checked them, it throws if it is not safe to go on.
 */
export function currentSettings(): Settings {
  if (current) return current;
  const loaded = atStart ? loadSettings(process.env, atStart) : safeSettings();
  reportIgnored(loaded);
  return (current = loaded.settings);
}
