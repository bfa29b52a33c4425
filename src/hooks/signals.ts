// A signal that nobody handles ends the process with no `exit` event.
import { queueMicrotask } from '../platform/clock.js';
import { guarded } from '../platform/guard.js';
import { patch, type Undo, undoAll } from './patch.js';

const FATAL_SIGNALS: Record<string, NodeJS.Signals> = {
  1: 'SIGHUP',
  2: 'SIGINT',
  15: 'SIGTERM',
  SIGHUP: 'SIGHUP',
  SIGINT: 'SIGINT',
  SIGTERM: 'SIGTERM',
};

/**
 * Calls `ending` before a signal kills the process: a SIGTERM that the app leaves alone, or a signal that it sends itself
 * after cleaning up. We listen only while nobody else does, since others act on whether their listener is the only one.
 * SIGINT gets no listener, because that would keep Ctrl-C from stopping a busy process.
 */
export function hookSignals(ending: () => void): Undo {
  // The first process of a container is not killed by a signal that it leaves alone.
  if (process.pid === 1) return () => {};
  const end = guarded('the signal hook', ending);
  // Only a real signal comes with its number. An app's own `process.emit('SIGTERM')` kills nothing.
  const onTerminate = (_: string, number?: number) => number !== undefined && process.kill(process.pid, 'SIGTERM');
  const othersListen = (signal: NodeJS.Signals) => process.listeners(signal).some((it) => it !== onTerminate);

  function onNewListener(event: string | symbol, listener: unknown): void {
    if (event === 'SIGTERM' && listener !== onTerminate) stepAside();
  }

  // Node stops catching a signal when its last listener goes, and decides whether to start again before we are told of
  // the newcomer. So we leave only once the newcomer is in.
  function stepAside(): void {
    queueMicrotask(() => othersListen('SIGTERM') && process.off('SIGTERM', onTerminate));
  }

  function listenIfAlone(event: string | symbol = 'SIGTERM'): void {
    if (event === 'SIGTERM' && process.listenerCount(event) === 0) process.on(event, onTerminate);
  }

  function stopListening(): void {
    process.off('newListener', onNewListener).off('removeListener', listenIfAlone).off('SIGTERM', onTerminate);
  }

  listenIfAlone();
  process.on('newListener', onNewListener).on('removeListener', listenIfAlone);
  return undoAll([
    stopListening,
    patch(
      process,
      'kill',
      (original) =>
        function (this: unknown, ...args) {
          const signal = FATAL_SIGNALS[args[1] ?? 'SIGTERM'];
          if (args[0] === process.pid && signal && !othersListen(signal)) {
            stopListening();
            end();
          }
          return original.apply(this, args);
        },
    ),
  ]);
}
