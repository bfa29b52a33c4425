import type { Text } from './json/text.js';
import type { Visitor } from './json/walk.js';

const BYTES_PER_TOKEN = 4;
/** About what providers charge for one image. */
const MEDIA_TOKENS = 1000;
const MEDIA_MIN_LENGTH = 256;
const SAMPLED_FROM_LENGTH = 16;
const MIN_SAMPLE_STEP = 97;
const MAX_SAMPLES = 32;

const DATA_URL = /^data:[^,]{0,100};base64,/;
const BASE64 = /^[\w+/\\=-]+$/;
const MIXED_CASE = /[a-z][A-Z]|\d[A-Z]/;
const MEDIA_KEY = /(?:data|bytes|base64\w*|image|images|signature)"\s*:\s*\[?"$/i;

export function tokensIn(bytes: number): number {
  return Math.ceil(bytes / BYTES_PER_TOKEN);
}

function isMedia(text: Text, start: number): boolean {
  const opening = text.slice(start, start + MEDIA_MIN_LENGTH);
  if (!BASE64.test(opening)) return DATA_URL.test(opening);
  return MIXED_CASE.test(opening) || MEDIA_KEY.test(text.slice(Math.max(0, start - 32), start));
}

/** Length in UTF-8, from a few characters. Bytes follow tokens across scripts far better than characters do. */
function sampledBytes(text: Text, start: number, end: number): number {
  const step = Math.max(MIN_SAMPLE_STEP, Math.floor((end - start) / MAX_SAMPLES));
  let samples = 0;
  let bytes = 0;
  for (let index = start; index < end; index += step, samples++) {
    const code = text.charCodeAt(index);
    bytes += code < 0x100 ? 1 : code < 0x800 ? 2 : 3;
  }
  return ((end - start) * bytes) / samples;
}

/** Sizes a prompt while its JSON is walked. A comma is a token: it stands for a message's framing or a token id. */
export class PromptSize implements Visitor {
  commas = 0;
  #bytes = 0;

  string(text: Text, start: number, end: number): void {
    const length = end - start;
    if (length < SAMPLED_FROM_LENGTH) this.#bytes += length;
    else if (length < MEDIA_MIN_LENGTH || !isMedia(text, start)) this.#bytes += sampledBytes(text, start, end);
    else this.#bytes += Math.min(length, MEDIA_TOKENS * BYTES_PER_TOKEN);
  }

  get tokens(): number {
    return tokensIn(this.#bytes) + this.commas;
  }
}
