import type { Members } from './members.js';
import type { Text } from './text.js';
import { count, parse } from './values.js';
import { CLOSE_BRACE, COLON, COMMA, OPEN_BRACE, OPEN_BRACKET, QUOTE } from './walk.js';
import { skipSpace, stringEnd, valueEnd, type Visitor } from './walk.js';

const MAX_MEMBERS = 1000;
const MAX_KEY_LENGTH = 64;
const MAX_VALUE_LENGTH = 4096;
const LETTER_N = 0x6e;
const LETTER_T = 0x74;

/** Where the members of one JSON object lie. Only the small values that are asked for are ever parsed. */
export class Outline implements Members {
  readonly #text: Text;
  readonly #keys: string[] = [];
  readonly #starts: number[] = [];

  constructor(text: Text) {
    this.#text = text;
  }

  /** Undefined unless a whole object begins at `from`. */
  static of(text: Text, from: number, visitor?: Visitor): Outline | undefined {
    if (text.charCodeAt(from) !== OPEN_BRACE) return undefined;
    const outline = new Outline(text);
    let index = skipSpace(text, from + 1);
    while (text.charCodeAt(index) === QUOTE && outline.#keys.length < MAX_MEMBERS) {
      const keyEnd = stringEnd(text, index);
      if (keyEnd === -1) return undefined;
      const colon = skipSpace(text, keyEnd);
      if (text.charCodeAt(colon) !== COLON) return undefined;
      const start = skipSpace(text, colon + 1);
      const end = valueEnd(text, start, visitor);
      if (end === -1) return undefined;
      outline.#keys.push(text.slice(index + 1, Math.min(keyEnd - 1, index + MAX_KEY_LENGTH)));
      outline.#starts.push(start);
      index = skipSpace(text, end);
      if (text.charCodeAt(index) === COMMA) index = skipSpace(text, index + 1);
    }
    return text.charCodeAt(index) === CLOSE_BRACE ? outline : undefined;
  }

  has(key: string): boolean {
    const first = this.#firstCharacter(key);
    return first !== undefined && first !== LETTER_N;
  }

  isList(key: string): boolean {
    return this.#firstCharacter(key) === OPEN_BRACKET;
  }

  isTrue(key: string): boolean {
    return this.#firstCharacter(key) === LETTER_T;
  }

  count(key: string): number | undefined {
    return count(this.value(key));
  }

  /** Parsing also makes a copy: a slice of the body would keep the whole prompt alive. */
  value(key: string): unknown {
    const start = this.#start(key);
    if (start === undefined) return undefined;
    const end = valueEnd(this.#text, start);
    return end - start > MAX_VALUE_LENGTH ? undefined : parse(this.#text.slice(start, end));
  }

  member(key: string): Outline | undefined {
    const start = this.#start(key);
    return start === undefined ? undefined : Outline.of(this.#text, start);
  }

  #start(key: string): number | undefined {
    const keys = this.#keys;
    // As in JSON.parse, the last of two equal keys wins.
    for (let index = keys.length - 1; index >= 0; index--) if (keys[index] === key) return this.#starts[index];
    return undefined;
  }

  #firstCharacter(key: string): number | undefined {
    const start = this.#start(key);
    return start === undefined ? undefined : this.#text.charCodeAt(start);
  }
}
