// Finds where JSON values end without building them. Strings, which are most of a prompt, are crossed by a native search.
import type { Text } from './text.js';

export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const COLON = 0x3a;
export const OPEN_BRACE = 0x7b;
export const CLOSE_BRACE = 0x7d;
export const OPEN_BRACKET = 0x5b;
const CLOSE_BRACKET = 0x5d;
const BACKSLASH = 0x5c;
const SPACE = 0x20;

/** Told of what a walk passes. */
export interface Visitor {
  commas: number;
  /** A string that is not a key, without its quotes. */
  string(text: Text, start: number, end: number): void;
}

export function skipSpace(text: Text, from: number): number {
  let index = from;
  while (index < text.length && text.charCodeAt(index) <= SPACE) index++;
  return index;
}

/** The index after the string that opens at `start`, or -1 if it never closes. */
export function stringEnd(text: Text, start: number): number {
  let quote = text.indexOf('"', start + 1);
  while (quote !== -1) {
    let before = quote - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((quote - before) % 2 === 1) return quote + 1;
    quote = text.indexOf('"', quote + 1);
  }
  return -1;
}

/** The index after the value that begins at `start`, or -1 if the text ends first. */
export function valueEnd(text: Text, start: number, visitor?: Visitor): number {
  const { length } = text;
  let depth = 0;
  for (let index = start; index < length;) {
    const code = text.charCodeAt(index);
    if (code === QUOTE) {
      const end = stringEnd(text, index);
      if (end === -1) return -1;
      if (visitor && end < length && text.charCodeAt(end) !== COLON) visitor.string(text, index + 1, end - 1);
      if (depth === 0) return end;
      index = end;
      continue;
    }
    if (code === COMMA) {
      if (depth === 0) return index;
      if (visitor) visitor.commas++;
    } else if (code === OPEN_BRACE || code === OPEN_BRACKET) {
      depth++;
    } else if (code === CLOSE_BRACE || code === CLOSE_BRACKET) {
      if (depth === 0) return index;
      if (--depth === 0) return index + 1;
    }
    index++;
  }
  return -1;
}
