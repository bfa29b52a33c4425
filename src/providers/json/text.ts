/** What is needed to walk JSON. A string fits. */
export interface Text {
  readonly length: number;
  charCodeAt(index: number): number;
  indexOf(character: string, from: number): number;
  slice(start: number, end: number): string;
}

const DECODE_UP_TO_BYTES = 16_384;
const NEARBY_BYTES = 32;

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** UTF-8, walked in place: a byte stands for a character. */
class ByteText implements Text {
  readonly length: number;
  readonly #bytes: Buffer;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
    this.length = bytes.length;
  }

  charCodeAt(index: number): number {
    return this.#bytes[index] ?? -1;
  }

  indexOf(character: string, from: number): number {
    const bytes = this.#bytes;
    const code = character.charCodeAt(0);
    // The native search costs more to enter than a short string does to cross.
    const nearby = Math.min(from + NEARBY_BYTES, bytes.length);
    for (let index = from; index < nearby; index++) if (bytes[index] === code) return index;
    return bytes.indexOf(code, nearby);
  }

  slice(start: number, end: number): string {
    return this.#bytes.toString('utf8', start, end);
  }
}

export function textOf(body: string | Uint8Array): Text {
  if (typeof body === 'string') return body;
  return body.length <= DECODE_UP_TO_BYTES ? asBuffer(body).toString() : new ByteText(asBuffer(body));
}
