// What reads by private means is given a stream that holds nothing, and reads the real one on demand.
import { Observed, type Stream, tell } from './observers.js';

type RelayOptions = { preventCancel?: boolean; keepsLock?: boolean } | undefined;

export function relay(source: Stream, options: RelayOptions): { stream: Stream; release(): void } {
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
          if (!options?.keepsLock) release();
          controller.close();
        }),
      cancel(reason) {
        const cancelled = options?.preventCancel ? undefined : reader.cancel(reason);
        if (!options?.keepsLock) release();
        return cancelled;
      },
    },
    { highWaterMark: 0 },
  );
  return { stream, release };
}

/** Leaves the source as it was if `use` throws. */
export function throughRelay<T>(source: Stream, options: RelayOptions, use: (stream: Stream) => T): T {
  const { stream, release } = relay(source, options);
  try {
    return use(stream);
  } catch (error) {
    release();
    throw error;
  }
}
