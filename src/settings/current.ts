import { DEFAULT_SETTINGS, type Settings } from './settings.js';

export function currentSettings(): Settings {
  return DEFAULT_SETTINGS;
}
