import { requireLazily } from '../../platform/require.js';
import { reportOnce } from '../../platform/terminal.js';

const loaded = new Map<string, unknown>();

/** Loads a dependency on first use. A bundle may be deployed without it, and the estimates are then rougher. */
export function loadOptional<T>(name: string): T | undefined {
  if (loaded.has(name)) return loaded.get(name) as T | undefined;
  try {
    loaded.set(name, requireLazily(name));
  } catch {
    loaded.set(name, undefined);
    reportOnce(name, `${name} cannot be loaded, so token estimates are rougher. Install it beside your bundle.`);
  }
  return loaded.get(name) as T | undefined;
}
