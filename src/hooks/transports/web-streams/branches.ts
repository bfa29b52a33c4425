import { Observed, type Stream, type StreamObserver } from './observers.js';

/** The two halves of a tee give the same bytes: the observer hears them from whichever is ahead. */
export function observeBranches(branches: Stream[], observer: StreamObserver): void {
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
