import { patch, type Undo, undoAll } from '../../patch.js';
import { Observed, type Stream } from './observers.js';
import { relay, throughRelay } from './relay.js';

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
          return throughRelay(this, options, (stream) => original.call(stream, pair, options));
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
