import { asBuffer } from '../json/text.js';

const BATCH_BYTES = 8192;
const MAX_SPARE_BUFFERS = 32;
/** A large chunk is taken in pieces, so that no string is ever made of all of it. */
const PIECE_BYTES = 65_536;

const spare: Buffer[] = [];

/**
 * Turns chunks into text, many small ones at a time: a copy costs far less than a string does.
 * The text is Latin-1, a character to a byte. JSON's structure is ASCII, and no prose is ever passed on.
 */
export abstract class Batcher {
  #batch: Buffer | undefined = undefined;
  #size = 0;
  /** The rest of the body is of no use. */
  protected stopped = false;

  protected abstract take(text: string): void;

  push(bytes: Uint8Array): void {
    if (this.#size + bytes.length > BATCH_BYTES) this.flush();
    if (this.stopped) return;
    if (bytes.length <= BATCH_BYTES) {
      this.#batch ??= spare.pop() ?? Buffer.allocUnsafeSlow(BATCH_BYTES);
      this.#batch.set(bytes, this.#size);
      this.#size += bytes.length;
      return;
    }
    const buffer = asBuffer(bytes);
    for (let start = 0; start < buffer.length && !this.stopped; start += PIECE_BYTES) {
      this.take(buffer.toString('latin1', start, start + PIECE_BYTES));
    }
  }

  protected flush(): void {
    const batch = this.#batch;
    if (!batch) return;
    const text = batch.toString('latin1', 0, this.#size);
    this.#batch = undefined;
    this.#size = 0;
    if (spare.length < MAX_SPARE_BUFFERS) spare.push(batch);
    this.take(text);
  }
}
