/** A setting that is wrong. The message names where it stands, and what was expected. */
export interface Problem {
  key: string;
  message: string;
}

/** Running without these would spend quota or lose work in a way that the user had ruled out. */
const GUARDS = ['protect', 'store', 'fallbacks'];
const GUARDS_UNDER_PROTECTION = ['limits', 'protection', 'agents'];

export function stopsTheStart({ key }: Problem, protecting: boolean): boolean {
  return key === '' || GUARDS.includes(key) || (protecting && GUARDS_UNDER_PROTECTION.includes(key));
}

export class SettingsError extends Error {
  override name = 'SettingsError';
}
