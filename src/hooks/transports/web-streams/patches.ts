// Sees the chunks of chosen web streams as the app reads them, by whatever means. `Response.json()` and its kin read
// through `getReader`, so the streams' own methods are nearly all that we wrap.
import { patch, type Undo, undoAll } from '../../patch.js';
import { patchAdapters } from './adapters.js';
import { observeBranches } from './branches.js';
import { unpatchClones } from './clones.js';
import { Observed, type Stream, type StreamObserver, tell } from './observers.js';
import { patchPipes } from './pipes.js';
import { type Iterate, observedIterate, patchReaders } from './reads.js';

let undo: Undo | undefined;

export function observeStream(stream: Stream, observer: StreamObserver): void {
  undo ??= patchStreams();
  Observed.set(stream, observer);
}

export function unpatchStreams(): void {
  undo?.();
  undo = undefined;
}

function patchStreams(): Undo {
  const prototype = ReadableStream.prototype as Stream;
  // Not by their global names, which an app that replaces `ReadableStream` may leave as they were.
  const readers = [new ReadableStream().getReader(), new ReadableStream({ type: 'bytes' }).getReader({ mode: 'byob' })];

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
    ...readers.map((reader) => patchReaders(Object.getPrototypeOf(reader))),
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
    patchPipes(prototype),
    patchAdapters(),
    unpatchClones,
  ]);
}
