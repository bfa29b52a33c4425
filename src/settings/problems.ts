import type { Settings } from './settings.js';

/** A setting that is wrong. The message names where it stands, and what was expected. */
export interface Problem {
  /** Empty if the whole file is at fault. */
  key: string;
  message: string;
}

/** What one source gives: its sound values, and what is wrong with the rest. */
export interface CheckedSettings {
  values: Partial<Settings>;
  problems: Problem[];
}

/** Running without these would spend quota or lose work in a way that the user had ruled out. */
const GUARDS = ['protect', 'store', 'fallbacks'];
const GUARDS_UNDER_PROTECTION = ['limits', 'protection', 'agents'];

export function isFatal({ key }: Problem, { protect }: Settings): boolean {
  return key === '' || GUARDS.includes(key) || (protect !== false && GUARDS_UNDER_PROTECTION.includes(key));
}

export class SettingsError extends Error {
  override name = 'SettingsError';
}
