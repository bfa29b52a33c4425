import { countDropped } from '../../tracking/ledger.js';

/** Above the request size that any provider accepts. */
const MAX_BYTES = 128 * 1024 * 1024;

/** Gathers a body that passes in pieces. Past the limit it lets go, and the body counts as unseen. */
export class BodyCollector {
  #pieces: (string | Uint8Array)[] | undefined = [];
  #size = 0;

  add(piece: unknown): void {
    if (!this.#pieces || !(typeof piece === 'string' || piece instanceof Uint8Array)) return;
    this.#size += piece.length;
    if (this.#size <= MAX_BYTES) return void this.#pieces.push(piece);
    this.#pieces = undefined;
    countDropped('bodies');
  }

  take(): string | Uint8Array | undefined {
    const pieces = this.#pieces;
    this.#pieces = undefined;
    if (!pieces || pieces.length <= 1) return pieces?.[0];
    return Buffer.concat(pieces.map((piece) => (typeof piece === 'string' ? Buffer.from(piece) : piece)));
  }
}
