import { clearTimeout, setTimeout } from '../../platform/clock.js';
import type { Attempt, BodyHandle } from '../../tracking/attempt.js';
import { endUnattended } from '../../tracking/body-check.js';
import type { Passage } from '../../tracking/gate.js';
import type { Stream, StreamObserver } from './web-streams/observers.js';

const MAX_SALVAGE_BYTES = 64 * 1024;
const MAX_SALVAGE_MS = 250;
/** Node's fetch cancels the body of a collected response with this reason. */
const COLLECTED = 'Response object has been garbage collected';

/** Tells an attempt what becomes of the body of its `Response`. */
export class FetchBody implements StreamObserver, BodyHandle {
  readonly onDemand = true;
  readonly #passage: Passage | undefined;
  #attempt: Attempt | undefined;
  #stream: Stream | WeakRef<Stream>;
  #waiting = false;
  #touched = false;

  constructor(attempt: Attempt, stream: Stream) {
    this.#attempt = attempt;
    this.#passage = attempt.passage;
    this.#stream = stream;
  }

  asked(): void {
    this.#waiting = this.#touched = true;
    if (this.#attempt) this.#attempt.released = false;
  }

  chunk(bytes: Uint8Array): void {
    this.#waiting = false;
    this.#attempt?.data(bytes);
  }

  ended(): void {
    this.#attempt?.end('whole');
  }

  failed(error: unknown): void {
    this.#attempt?.failed(error);
  }

  errorAtEnd(cause?: unknown): Error | undefined {
    return this.#passage?.streamError(cause);
  }

  cancelled(reason: unknown): void {
    if (!this.#attempt) return;
    if (reason === COLLECTED) endUnattended(this.#attempt);
    else this.#attempt.stopped(reason);
  }

  released(): void {
    this.#waiting = false;
    if (this.#attempt) this.#attempt.released = true;
  }

  letGo(): void {
    this.#attempt = undefined;
  }

  waiting(): boolean {
    return this.#waiting;
  }

  touched(): boolean {
    return this.#touched;
  }

  readUnseen(): boolean {
    const stream = this.#alive();
    return !this.#touched && !!stream && process.getBuiltinModule('node:stream').Readable.isDisturbed(stream as never);
  }

  #alive(): Stream | undefined {
    return this.#stream instanceof WeakRef ? this.#stream.deref() : this.#stream;
  }

  collected(): boolean {
    if (!(this.#stream instanceof WeakRef)) this.#stream = new WeakRef(this.#stream);
    return this.#stream.deref() === undefined;
  }

  get interceptsCancel(): boolean {
    return !!this.#attempt?.refused && !this.#attempt.done && !this.#touched;
  }

  interceptCancel(stream: Stream, reason: unknown): void {
    if (this.#attempt) this.#attempt.discarded = reason !== COLLECTED;
    void salvage(stream, reason);
  }

  salvage(): void {
    const stream = this.#alive();
    if (stream && !stream.locked && this.interceptsCancel) void salvage(stream, undefined);
  }
}

/** Only an error's body tells spent credit from a short limit, so we read what the SDK would not. It does not wait. */
async function salvage(stream: Stream, reason: unknown): Promise<void> {
  const reader = stream.getReader();
  const stop = () => reader.cancel(reason).catch(() => {});
  const timer = setTimeout(stop, MAX_SALVAGE_MS).unref();
  try {
    for (let size = 0; size < MAX_SALVAGE_BYTES;) {
      const { done, value } = await reader.read();
      if (done) break;
      size += value.length;
    }
  } catch {
    // The observer has heard of it.
  }
  clearTimeout(timer);
  void stop();
  reader.releaseLock();
}
