// From Node 26, the adapters to Node's own streams read by private means.
import { patch, type Undo, undoAll } from '../../patch.js';
import { Observed, type Stream } from './observers.js';
import { throughRelay } from './relay.js';

type Adapter<Source> = { fromWeb(source: Source, ...rest: unknown[]): unknown };

const isFree = (stream: Stream | undefined): stream is Stream => !!Observed.get(stream) && !stream!.locked;
const AS_AN_ADAPTER = { keepsLock: true };

export function patchAdapters(): Undo {
  const { Readable, Duplex } = process.getBuiltinModule('node:stream') as unknown as {
    Readable: Adapter<Stream>;
    Duplex: Adapter<{ readable?: Stream; writable?: unknown } | undefined>;
  };
  return undoAll([
    patch(
      Readable,
      'fromWeb',
      (original) =>
        function (this: unknown, source, ...rest) {
          const adapt = (stream: Stream) => original.call(this, stream, ...rest);
          return isFree(source) ? throughRelay(source, AS_AN_ADAPTER, adapt) : adapt(source);
        },
    ),
    patch(
      Duplex,
      'fromWeb',
      (original) =>
        function (this: unknown, pair, ...rest) {
          if (!isFree(pair?.readable)) return original.call(this, pair, ...rest);
          const adapt = (readable: Stream) => original.call(this, { readable, writable: pair.writable }, ...rest);
          return throughRelay(pair.readable, AS_AN_ADAPTER, adapt);
        },
    ),
  ]);
}
