// Sees the chunks of chosen web streams as the app reads them, by whatever means. `Response.json()` and its kin read
// through `getReader`, and `Response.clone()` through `tee`, so the streams' own methods are all that we wrap.
import { reportBug } from '../../platform/terminal.js';
import { patch, type Undo, undoAll } from '../patch.js';
import { Observed, type StreamObserver } from './stream-observers.js';

type Stream = ReadableStream<Uint8Array>;
type ReadResult = { done?: boolean; value?: unknown };
interface Reader {
  read(...args: unknown[]): Promise<ReadResult>;
  cancel(reason?: unknown): Promise<void>;
  releaseLock(): void;
}
type PipeOptions = { preventCancel?: boolean } | undefined;

let undo: Undo | undefined;

export function observeStream(stream: Stream, observer: StreamObserver): void {
  undo ??= patchStreams();
  Observed.set(stream, observer);
}

export function unpatchStreams(): void {
  undo?.();
  undo = undefined;
}

function tell(observer: StreamObserver, what: 'failed' | 'cancelled', detail: unknown): void {
  try {
    observer[what](detail);
  } catch (error) {
    reportBug('reading a body', error);
  }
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

function patchReaders(prototype: Reader): Undo {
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

type Iterate = (this: Stream, options?: PipeOptions) => AsyncIterator<Uint8Array>;

function observedIterate(original: Iterate): Iterate {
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

/** A pipe reads by private means, so it is given a stream that holds nothing and reads the real one on demand. */
function relay(source: Stream, options: PipeOptions): { stream: Stream; release(): void } {
  const reader = source.getReader();
  let released = false;
  const release = () => {
    if (!released) reader.releaseLock();
    released = true;
  };
  const stream = new ReadableStream<Uint8Array>(
    {
      // A pipe hears of an error at once, even while its destination is full.
      start: (controller) =>
        void reader.closed.catch((error: unknown) => {
          if (released) return;
          const observer = Observed.get(source)!;
          tell(observer, 'failed', error);
          controller.error(observer.errorAtEnd?.(error) ?? error);
        }),
      pull: (controller) =>
        reader.read().then(({ done, value }) => {
          if (!done) return controller.enqueue(value);
          if (released) return;
          release();
          controller.close();
        }),
      cancel(reason) {
        const cancelled = options?.preventCancel ? undefined : reader.cancel(reason);
        release();
        return cancelled;
      },
    },
    { highWaterMark: 0 },
  );
  return { stream, release };
}

/** The two halves of a tee give the same bytes: the observer hears them from whichever is ahead. */
function observeBranches(branches: Stream[], observer: StreamObserver): void {
  let heard = 0;
  let live = branches.length;
  for (const branch of branches) {
    let position = 0;
    let cancelled = false;
    Observed.set(branch, {
      asked: () => position === heard && observer.asked(),
      chunk(bytes) {
        position += bytes.length;
        if (position <= heard) return;
        observer.chunk(bytes.subarray(Math.max(bytes.length - (position - heard), 0)));
        heard = position;
      },
      ended: () => cancelled || observer.ended(),
      failed: (error) => observer.failed(error),
      errorAtEnd: (cause) => (cancelled ? undefined : observer.errorAtEnd?.(cause)),
      cancelled(reason) {
        if (!cancelled && --live === 0) observer.cancelled(reason);
        cancelled = true;
      },
      released: () => observer.released?.(),
    });
  }
}

function patchStreams(): Undo {
  const prototype = ReadableStream.prototype as Stream;

  /** Wraps a method whose result gives the chunks. */
  function afterwards<Result>(name: keyof Stream, observe: (result: Result, observer: StreamObserver) => void): Undo {
    return patch(
      prototype as unknown as Record<typeof name, (...args: unknown[]) => Result>,
      name,
      (original) =>
        function (this: Stream, ...args) {
          const result = original.apply(this, args);
          const observer = Observed.get(this);
          if (observer) observe(result, observer);
          return result;
        },
    );
  }

  return undoAll([
    afterwards('getReader', Observed.set),
    patchReaders(ReadableStreamDefaultReader.prototype),
    patchReaders(ReadableStreamBYOBReader.prototype),
    patch(prototype as { values: Iterate }, 'values', observedIterate),
    patch(prototype as { [Symbol.asyncIterator]: Iterate }, Symbol.asyncIterator, observedIterate),
    afterwards('tee', observeBranches),
    patch(
      prototype,
      'cancel',
      (original) =>
        function (this: Stream, reason) {
          const observer = Observed.get(this);
          if (observer && !this.locked) {
            if (observer.interceptsCancel) return Promise.resolve(observer.interceptCancel?.(this, reason));
            tell(observer, 'cancelled', reason);
          }
          return original.call(this, reason);
        },
    ),
    patch(
      prototype,
      'pipeThrough',
      (original) =>
        function (this: Stream, pair, options) {
          if (!Observed.get(this) || this.locked) return original.call(this, pair, options);
          // The app may read on after such a pipe has stopped, and only `pipeTo` tells us when to let go.
          if (options?.preventCancel && pair?.writable?.locked === false) {
            this.pipeTo(pair.writable, options).catch(() => {});
            return pair.readable;
          }
          const { stream, release } = relay(this, options);
          try {
            return original.call(stream, pair, options);
          } catch (error) {
            release();
            throw error;
          }
        } as Stream['pipeThrough'],
    ),
    patch(
      prototype,
      'pipeTo',
      (original) =>
        function (this: Stream, destination, options) {
          if (!Observed.get(this) || this.locked) return original.call(this, destination, options);
          const { stream, release } = relay(this, options);
          return original.call(stream, destination, options).finally(release);
        },
    ),
  ]);
}
