import type { CheckedSettings, Problem } from './problems.js';
import type { Settings } from './settings.js';

const SWITCH: Record<string, boolean> = {
  1: true,
  true: true,
  yes: true,
  on: true,
  0: false,
  false: false,
  no: false,
  off: false,
};

interface Reader<Value> {
  expected: string;
  read(text: string): Value | undefined;
}

/** Takes 1,000,000 and 1_000_000 too. 30.000 is NaN, since some mean thirty by it and some thirty thousand. */
export function readNumber(text: string): number {
  if (/^\d+([,_ ]\d{3})+$/.test(text)) return Number(text.replace(/\D/g, ''));
  return /^\s*(\d+\.\d{3})?\s*$/.test(text) ? NaN : Number(text);
}

const flag: Reader<boolean> = {
  expected: '1 or 0',
  read: (text) => (Object.hasOwn(SWITCH, text.toLowerCase()) ? SWITCH[text.toLowerCase()] : undefined),
};
const milliseconds: Reader<number> = {
  expected: 'a number of milliseconds above 0',
  read: (text) => (readNumber(text) > 0 ? readNumber(text) : undefined),
};
// Whoever writes `off` or `1` means a switch, not a file of that name.
const path: Reader<string> = { expected: 'a path', read: (text) => (flag.read(text) === undefined ? text : undefined) };
const protection: Reader<Settings['protect']> = {
  expected: '1, 0 or shadow',
  read: (text) => (text.toLowerCase() === 'shadow' ? 'shadow' : flag.read(text)),
};

export const VARIABLES = {
  log: ['RATEWATCH_LOG', path],
  quiet: ['RATEWATCH_QUIET', flag],
  disabled: ['RATEWATCH_DISABLED', flag],
  stallMs: ['RATEWATCH_STALL_MS', milliseconds],
  stuckMs: ['RATEWATCH_STUCK_MS', milliseconds],
  protect: ['RATEWATCH_PROTECT', protection],
  store: ['RATEWATCH_STORE', { ...path, expected: 'a path or a Redis URL' }],
} as const satisfies { [Key in keyof Settings]?: readonly [string, Reader<Settings[Key]>] };

/** Reads a value as it would be read from the variable for `key`. */
export function readAsVariable(key: keyof typeof VARIABLES, text: string): unknown {
  return VARIABLES[key][1].read(text.trim());
}

export function readVariables(env: NodeJS.ProcessEnv): CheckedSettings {
  const values: Record<string, unknown> = {};
  const problems: Problem[] = [];
  for (const [key, [name, reader]] of Object.entries(VARIABLES)) {
    const text = env[name]?.trim();
    if (!text) continue;
    const value = reader.read(text);
    if (value === undefined) problems.push({ key, message: `${name}: expected ${reader.expected}` });
    else values[key] = value;
  }
  return { values, problems };
}
