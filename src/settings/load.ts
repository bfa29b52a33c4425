import { readSettingsFile } from './file.js';
import type { CheckedSettings, Problem } from './problems.js';
import { DEFAULT_SETTINGS, type Settings } from './settings.js';
import { readVariables } from './variables.js';

export const DEFAULT_FILE = 'ratewatch.yaml';

export interface LoadedSettings {
  settings: Settings;
  problems: Problem[];
  /** The settings file that was read, if there is one. */
  file?: string;
  /** What that file gave, for a later load that names the same one. */
  fromFile?: CheckedSettings;
}

/** The defaults, then the file, then the variables. It reports nothing and throws nothing. */
export function loadSettings(env = process.env, earlier?: LoadedSettings): LoadedSettings {
  const variables = readVariables(env);
  const named = env.RATEWATCH_CONFIG?.trim();
  const found = () => (process.getBuiltinModule('node:fs').existsSync(DEFAULT_FILE) ? DEFAULT_FILE : undefined);
  const file = variables.values.disabled ? undefined : named || (earlier ? earlier.file : found());
  const fromFile = file === earlier?.file ? earlier?.fromFile : file === undefined ? undefined : readSettingsFile(file);
  return {
    settings: { ...DEFAULT_SETTINGS, ...fromFile?.values, ...variables.values },
    problems: [...(fromFile?.problems ?? []), ...variables.problems],
    file,
    fromFile,
  };
}
