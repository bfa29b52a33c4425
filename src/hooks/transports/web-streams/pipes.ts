import { patch, type Undo, undoAll } from '../../patch.js';
import { Observed, type PipeOptions, type Stream, tell } from './observers.js';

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

export function patchPipes(prototype: Stream): Undo {
  return undoAll([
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
