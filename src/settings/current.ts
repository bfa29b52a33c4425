import { reportOnce } from '../platform/terminal.js';
import { type LoadedSettings, loadSettings } from './load.js';
import { SettingsError, stopsTheStart } from './problems.js';
import type { Settings } from './settings.js';

let atStart: LoadedSettings | undefined;
let current: Settings | undefined;

function checked(loaded: LoadedSettings, mayStop: boolean): Settings {
  const { settings, problems } = loaded;
  const fatal = mayStop && !settings.disabled && problems.some((problem) => stopsTheStart(problem, !!settings.protect));
  if (fatal) throw new SettingsError(`ratewatch: ${problems.map((problem) => problem.message).join('\nratewatch: ')}`);
  for (const { message } of problems) reportOnce(message, `${message}. It is ignored.`);
  return settings;
}

/** The settings as the preload finds them, before any of the app's code has run. Throws if it is not safe to go on. */
export function startupSettings(): Settings {
  return checked((atStart ??= loadSettings()), true);
}

/** The settings in force. The variables are read at the first call, by when the app has loaded its `.env` file. */
export function currentSettings(): Settings {
  return (current ??= checked(loadSettings(process.env, atStart), !atStart));
}
