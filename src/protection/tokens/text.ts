import type { Encoding } from './families.js';
import { loadOptional } from './load.js';

export type TextCounter = (text: string) => number;

interface Tokenizer {
  countTokens(text: string, options: { disallowedSpecial: Set<string> }): number;
}

/** A prompt may quote a special token, which is then plain text. */
const AS_PLAIN_TEXT = { disallowedSpecial: new Set<string>() };
/** Merging byte pairs takes time in the square of a word's length, so an endless word is counted in pieces. */
const BLOCK = 256;
const ONE_WORD = /^.?(?:[\p{L}\p{M}]+|\s+|[^\s\p{L}\p{N}]+).?$/u;

export function tokenizerFor(encoding: Encoding): TextCounter | undefined {
  const tokenizer = loadOptional<Tokenizer>(`gpt-tokenizer/encoding/${encoding}`);
  if (!tokenizer) return undefined;
  return (text) => {
    let tokens = 0;
    let from = 0;
    for (let end = BLOCK; end < text.length; end += BLOCK) {
      if (!ONE_WORD.test(text.slice(end - BLOCK, end))) continue;
      tokens += tokenizer.countTokens(text.slice(from, end), AS_PLAIN_TEXT);
      from = end;
    }
    return tokens + tokenizer.countTokens(text.slice(from), AS_PLAIN_TEXT);
  };
}

const SPACE = 0;
const LOWER = 1;
const UPPER = 2;
const DIGIT = 3;
const SYMBOL = 4;
const BREAK = 5;

const ASCII_CLASSES = Uint8Array.from({ length: 128 }, (_, code) => {
  if (code >= 97 && code <= 122) return LOWER;
  if (code >= 65 && code <= 90) return UPPER;
  if (code >= 48 && code <= 57) return DIGIT;
  if (code === 10 || code === 13) return BREAK;
  return code <= 32 ? SPACE : SYMBOL;
});

/** By script: accented Latin, Greek and Cyrillic, others up to Ethiopic and symbols, CJK and emoji halves. */
function costBeyondAscii(code: number): number {
  if (code < 0x370) return 0.6;
  if (code < 0x530) return 0.3;
  if (code < 0x2000) return 0.4;
  return code < 0x3000 ? 0.9 : 0.75;
}

/** Counts as a typical modern vocabulary would, in one pass and without one: a token a word, and more for long ones. */
export function roughCount(text: string): number {
  let tokens = 0;
  let previous = SPACE;
  let run = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code >= 128) {
      tokens += costBeyondAscii(code);
      previous = LOWER;
      run = 0;
      continue;
    }
    const current = ASCII_CLASSES[code]!;
    if (current === previous || (current === LOWER && previous === UPPER)) {
      run += 1;
      if (current === LOWER) tokens += run > 8 ? 0.22 : 0;
      else if (current === UPPER) tokens += run > 3 ? 0.2 : 0.1;
      else if (current === DIGIT) tokens += run % 3 === 1 ? 1 : 0;
      else if (current === SYMBOL) tokens += code === text.charCodeAt(index - 1) ? 0.04 : 0.25;
      else tokens += current === SPACE && run === 2 ? 1 : 0.02;
    } else {
      // A lone space or symbol mostly joins the word after it, and a line break the symbol before it.
      if (current === DIGIT && previous === SPACE && index > 0) tokens += 2;
      else if (previous === SYMBOL && current === BREAK) tokens += 0;
      else if (previous === SYMBOL && run === 1 && (current === LOWER || current === UPPER)) tokens += 0.4;
      else if (current !== SPACE) tokens += 1;
      run = 1;
    }
    previous = current;
  }
  return tokens;
}

const SAMPLES = 32;
const SAMPLE_LENGTH = 1024;

/** As `roughCount`, in a bounded time: a long text is judged by pieces that are spread evenly over it. */
export function sampledCount(text: string): number {
  const stride = Math.floor(text.length / SAMPLES);
  if (stride < 2 * SAMPLE_LENGTH) return roughCount(text);
  let tokens = 0;
  for (let index = 0; index < SAMPLES; index++) {
    const start = index * stride + ((stride - SAMPLE_LENGTH) >> 1);
    tokens += roughCount(text.slice(start, start + SAMPLE_LENGTH));
  }
  return (tokens * text.length) / (SAMPLES * SAMPLE_LENGTH);
}
