// Bodies come from servers that may send anything, so every value is narrowed before it is used.
export type Json = Readonly<Record<string, unknown>>;

const NO_MEMBERS: Json = Object.freeze({});
const NO_ITEMS: readonly unknown[] = [];

export function isObject(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function object(value: unknown): Json {
  return isObject(value) ? value : NO_MEMBERS;
}

export function list(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : NO_ITEMS;
}

export function count(value: unknown): number | undefined {
  return typeof value === 'number' && value >= 0 && value <= Number.MAX_SAFE_INTEGER ? Math.round(value) : undefined;
}

/** The sum of those counts that are known. */
export function sum(first: number | undefined, second: number | undefined): number | undefined {
  return first === undefined ? second : first + (second ?? 0);
}

/** Holds something: not null, false, `""`, `[]` or `{}`. */
export function isFilled(value: unknown): boolean {
  if (!value) return false;
  if (typeof value !== 'object') return true;
  return (Array.isArray(value) ? value : Object.keys(value)).length > 0;
}

/** Undefined for text that is not JSON. */
export function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
