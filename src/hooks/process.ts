// We look on at `process.emit` and add no listener for exits or rejections, since Node and frameworks act on whether
// there is one.
import { guarded } from '../platform/guard.js';
import { patch, type Undo } from './patch.js';

export interface ProcessObserver {
  unhandledRejection(reason: unknown): void;
  /** The process ends now. `drained` says that its event loop ran empty. */
  ending(drained: boolean): void;
}

type Emit = (this: unknown, event: string | symbol, ...args: unknown[]) => boolean;

export function hookProcess(observer: ProcessObserver): Undo {
  let drained = false;
  const look = guarded('the process hook', (event: string | symbol, args: unknown[]) => {
    if (event === 'beforeExit') drained = true;
    else if (event === 'exit') observer.ending(drained);
    else if (event === 'unhandledRejection') observer.unhandledRejection(args[0]);
    // Under `--unhandled-rejections=strict`, this comes first.
    else if (event === 'uncaughtExceptionMonitor' && args[1] === 'unhandledRejection')
      observer.unhandledRejection(args[0]);
  });
  return patch(
    process as unknown as { emit: Emit },
    'emit',
    (original) =>
      function (event, ...args) {
        look(event, args);
        return original.call(this, event, ...args);
      },
  );
}
