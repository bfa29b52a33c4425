// The ways to take one chunk at a time: a reader, or an iterator.
import { reportBug } from '../../../platform/terminal.js';
import { patch, type Undo, undoAll } from '../../patch.js';
import { Observed, type PipeOptions, type Stream, type StreamObserver, tell } from './observers.js';

type ReadResult = { done?: boolean; value?: unknown };
interface Reader {
  read(...args: unknown[]): Promise<ReadResult>;
  cancel(reason?: unknown): Promise<void>;
  releaseLock(): void;
}

function sawResult(result: ReadResult, observer: StreamObserver): ReadResult {
  try {
    const { value } = result;
    if (value instanceof Uint8Array) observer.chunk(value);
    else if (ArrayBuffer.isView(value))
      observer.chunk(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    if (result.done) observer.ended();
  } catch (error) {
    reportBug('reading a body', error);
  }
  const error = result.done && observer.errorAtEnd?.();
  if (error) throw error;
  return result;
}

function sawError(error: unknown, observer: StreamObserver): never {
  // Letting go of a reader rejects its pending read, though the stream is sound.
  if ((error as { code?: unknown } | undefined)?.code !== 'ERR_INVALID_STATE') tell(observer, 'failed', error);
  throw observer.errorAtEnd?.(error) ?? error;
}

function observedRead(read: Promise<ReadResult>, observer: StreamObserver): Promise<ReadResult> {
  observer.asked();
  return read.then(
    (result) => sawResult(result, observer),
    (error: unknown) => sawError(error, observer),
  );
}

export function patchReaders(prototype: Reader): Undo {
  return undoAll([
    patch(
      prototype,
      'read',
      (original) =>
        function (this: Reader, ...args) {
          const observer = Observed.get(this);
          const read = original.apply(this, args);
          return observer ? observedRead(read, observer) : read;
        },
    ),
    patch(
      prototype,
      'cancel',
      (original) =>
        function (this: Reader, reason) {
          const observer = Observed.get(this);
          if (observer) tell(observer, 'cancelled', reason);
          return original.call(this, reason);
        },
    ),
    patch(
      prototype,
      'releaseLock',
      (original) =>
        function (this: Reader) {
          Observed.get(this)?.released?.();
          return original.call(this);
        },
    ),
  ]);
}

export type Iterate = (this: Stream, options?: PipeOptions) => AsyncIterator<Uint8Array>;

export function observedIterate(original: Iterate): Iterate {
  return function (options) {
    const observer = Observed.get(this);
    if (!observer) return original.call(this, options);
    // An iterator cancels by private means, so where the observer may want a say, we cancel in its place.
    const cancelAfter = !options?.preventCancel && observer.interceptsCancel;
    const iterator = original.call(this, cancelAfter ? { preventCancel: true } : options);
    const { next } = iterator;
    const leave = iterator.return!;
    iterator.next = (() => observedRead(next.call(iterator), observer)) as typeof next;
    iterator.return = (value) => {
      if (cancelAfter)
        return leave.call(iterator, value).then((result) =>
          this.cancel(value).then(
            () => result,
            () => result,
          ),
        );
      if (options?.preventCancel) observer.released?.();
      else tell(observer, 'cancelled', undefined);
      return leave.call(iterator, value);
    };
    return iterator;
  };
}
