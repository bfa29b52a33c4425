import type { Problem } from './problems.js';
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

const flag: Reader<boolean> = {
  expected: '1 or 0',
  read: (text) => (Object.hasOwn(SWITCH, text.toLowerCase()) ? SWITCH[text.toLowerCase()] : undefined),
};
const milliseconds: Reader<number> = {
  expected: 'a number of milliseconds above 0',
  read: (text) => (Number(text) > 0 ? Number(text) : undefined),
};
const path: Reader<string> = { expected: 'a path', read: (text) => text };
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
  store: ['RATEWATCH_STORE', path],
} as const satisfies { [Key in keyof Settings]?: readonly [string, Reader<Settings[Key]>] };

/** Reads a value as it would be read from the variable for `key`. */
export function readAsVariable(key: keyof typeof VARIABLES, text: string): unknown {
  return VARIABLES[key][1].read(text.trim());
}

export function readVariables(env: NodeJS.ProcessEnv): { values: Partial<Settings>; problems: Problem[] } {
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
