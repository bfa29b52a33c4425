// Checks for what users pass to the API. This file is loaded with `ratewatch` itself, so it imports nothing.

const MAX_NAME_LENGTH = 1024;

/** A name or id, which must mean the same in every store and be safe to print. */
export function checkName(what: string, value: unknown): string {
  const text = typeof value === 'bigint' || Number.isFinite(value) ? String(value) : value;
  if (typeof text === 'string' && /^[^\p{Cc}\p{Cs}]+$/u.test(text) && text.length <= MAX_NAME_LENGTH) return text;
  // The value itself may be private.
  const given = typeof value === 'string' ? `one of ${value.length}` : value === null ? 'null' : typeof value;
  throw new TypeError(
    `${what} must be a string of 1 to ${MAX_NAME_LENGTH} characters, with no control characters. Got ${given}.`,
  );
}

export function checkFunction(what: string, value: unknown): void {
  if (typeof value !== 'function') throw new TypeError(`${what} must be a function.`);
}

/** About 300 years, which leaves room to add a date to it. */
const LARGEST = 1e13;

/** `Infinity` stands for the largest number that every store can hold. */
export function checkWhole(what: string, value: unknown, least: number, most = Infinity): number {
  if (typeof value === 'number' && value >= least && value <= most) return Math.min(Math.ceil(value), LARGEST);
  throw new RangeError(
    `${what} must be a number ${most === Infinity ? `of at least ${least}` : `from ${least} to ${most}`}.`,
  );
}

/** A misspelt option would otherwise be ignored, and some guard data or money. */
export function checkOptions(what: string, options: unknown, known: string[]): void {
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    throw new TypeError(`The options of ${what} must be an object.`);
  }
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown !== undefined) throw new TypeError(`${what} has no option "${unknown}". It has ${known.join(', ')}.`);
}
