// We look on at `process.emit` and add no listener for rejections, since Node and frameworks act on whether there is one.
import { setImmediate } from '../platform/clock.js';
import { guarded } from '../platform/guard.js';
import { patch, type Undo, undoAll } from './patch.js';

export interface ProcessObserver {
  unhandledRejection(reason: unknown): void;
  /** The process ends now. `drained` says that its event loop ran empty. */
  ending(drained: boolean): void;
}

type Emit = (this: unknown, event: string | symbol, ...args: unknown[]) => boolean;

function rejectionsAreStrict(): boolean {
  return /--unhandled[-_]rejections[= ]strict/.test([...process.execArgv, process.env.NODE_OPTIONS].join(' '));
}

export function hookProcess(observer: ProcessObserver): Undo {
  let drained = false;
  let ended = false;
  const onExit = guarded('the process hook', () => {
    if (ended) return;
    ended = true;
    observer.ending(drained);
  });
  function onDrained(): void {
    drained = true;
    // This runs only if a listener gives the event loop more to do.
    setImmediate(() => (drained = false)).unref();
  }
  const look = guarded('the process hook', (event: string | symbol, args: unknown[]) => {
    if (event === 'beforeExit') onDrained();
    else if (event === 'exit') onExit();
    else if (event === 'unhandledRejection') observer.unhandledRejection(args[0]);
    // Under `--unhandled-rejections=strict`, this comes first. Otherwise it is only a top-level `await` that threw.
    else if (event === 'uncaughtExceptionMonitor' && args[1] === 'unhandledRejection' && rejectionsAreStrict())
      observer.unhandledRejection(args[0]);
  });
  // A `signal-exit` that loaded before us goes round our patch, to the `emit` that it found.
  process.prependListener('exit', onExit);
  return undoAll([
    () => process.off('exit', onExit),
    patch(
      process as unknown as { emit: Emit },
      'emit',
      (original) =>
        function (event, ...args) {
          look(event, args);
          return original.call(this, event, ...args);
        },
    ),
  ]);
}
