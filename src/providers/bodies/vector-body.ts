import type { Format } from '../formats/format.js';
import { asBuffer } from '../json/text.js';
import { parse } from '../json/values.js';
import { skipSpace, valueEnd } from '../json/walk.js';
import type { Reading } from '../reading.js';
import { AnswerBody } from './answer-body.js';
import type { Body, Ending } from './body.js';
import { fold } from './events.js';

/** How much is kept of each end. A body that fits in it is parsed whole. */
const END_BYTES = 2048;
const OPENS_OBJECT = /^[\s\xef\xbb\xbf]*\{/;
const OPENS_ERROR = /^[^"]*"error"\s*:\s*[{"]/;
const CLOSES_OBJECT = /\}\s*$/;

function memberIn(text: string, key: string): unknown {
  const found = text.lastIndexOf(`"${key}"`);
  const colon = skipSpace(text, found + key.length + 2);
  if (found === -1 || text[colon] !== ':') return undefined;
  const start = skipSpace(text, colon + 1);
  const end = valueEnd(text, start);
  return end === -1 ? undefined : parse(text.slice(start, end));
}

/** An answer that is nearly all vectors or documents. Its counts lie at one end, so its middle is never looked at. */
export class VectorBody implements Body {
  readonly streaming = false;
  readonly #format: Format;
  readonly #reading: Reading;
  #head = '';
  #tail = '';
  #size = 0;

  constructor(format: Format, reading: Reading) {
    this.#format = format;
    this.#reading = reading;
  }

  push(bytes: Uint8Array): void {
    const buffer = asBuffer(bytes);
    if (this.#size < END_BYTES) this.#head += buffer.toString('latin1', 0, END_BYTES - this.#size);
    const last = buffer.toString('latin1', Math.max(0, buffer.length - END_BYTES));
    this.#tail = last.length === END_BYTES ? last : this.#tail + last;
    if (this.#tail.length > 2 * END_BYTES) this.#tail = this.#tail.slice(-END_BYTES);
    this.#size += buffer.length;
  }

  activity(): number {
    return this.#size;
  }

  end(whole: boolean): Ending {
    if (this.#size <= END_BYTES) return this.#readSmall(whole);
    if (!OPENS_OBJECT.test(this.#head) || OPENS_ERROR.test(this.#head)) return 'foreign';
    if (!whole || !CLOSES_OBJECT.test(this.#tail.slice(-64))) return 'short';
    const members: Record<string, unknown> = {};
    for (const key of this.#format.ends ?? []) members[key] = memberIn(this.#tail, key) ?? memberIn(this.#head, key);
    this.#reading.recognised = true;
    fold(members, this.#format, this.#reading);
    return 'complete';
  }

  #readSmall(whole: boolean): Ending {
    const body = new AnswerBody(this.#format, this.#reading, 'application/json', false);
    body.push(Buffer.from(this.#head, 'latin1'));
    return body.end(whole);
  }
}
