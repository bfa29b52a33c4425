import { reportBug } from '../../../platform/terminal.js';

export type Stream = ReadableStream<Uint8Array>;
export type PipeOptions = { preventCancel?: boolean } | undefined;

export interface StreamObserver {
  /** The app has asked for a chunk. */
  asked(): void;
  chunk(bytes: Uint8Array): void;
  ended(): void;
  failed(error: unknown): void;
  cancelled(reason: unknown): void;
  /** Under protection: what to throw in place of the stream's end, or of the error that it broke with. */
  errorAtEnd?(cause?: unknown): Error | undefined;
  /** The app has let go of its reader, without cancelling. */
  released?(): void;
  /** Whether it would take over the cancelling of the stream, by `interceptCancel`. */
  readonly interceptsCancel?: boolean;
  interceptCancel?(stream: Stream, reason: unknown): void;
}

export function tell(observer: StreamObserver, what: 'failed' | 'cancelled', detail: unknown): void {
  try {
    observer[what](detail);
  } catch (error) {
    reportBug('reading a body', error);
  }
}

/** A constructor that returns another object, so that a subclass's fields land on that one. */
const Adopting = function (stream: object) {
  return stream;
} as unknown as new (stream: object) => object;

/** Keeps the observer of a stream, or of its reader, in a private field of it: as hidden as in a WeakMap, at far less cost to the collector. */
export class Observed extends Adopting {
  #observer: StreamObserver | undefined;

  static set(stream: object, observer: StreamObserver): void {
    (#observer in stream ? stream : new Observed(stream)).#observer = observer;
  }

  static get(stream: unknown): StreamObserver | undefined {
    return typeof stream === 'object' && stream !== null && #observer in stream ? stream.#observer : undefined;
  }
}
