// The app's own worker threads send their events to the main thread, so that one exporter, log and summary serve all.
import type { Output, WatchEvent } from '../events/events.js';
import type { Runtime } from '../events/runtime.js';
import { queueMicrotask } from '../platform/clock.js';
import { guarded } from '../platform/guard.js';
import { FLUSH_DEADLINE_MS, LOAD_DEADLINE_MS } from './handover.js';
import { awaitWaits } from './waits.js';

/** Events, or a request to flush and then set the integer. */
type Message = WatchEvent[] | Int32Array;

const threads = process.getBuiltinModule('node:worker_threads');
const CHANNEL = 'ratewatch.events';

export const forwardsToMainThread = () => !threads.isMainThread && threads.getEnvironmentData(CHANNEL) === true;

/** For the main thread. Call `drain` before a flush: a thread that is exiting receives no more messages. */
export function receiveFromThreads(runtime: Runtime): { drain(): void; stop(): void } {
  const receive = guarded("a thread's events", (message: Message) => {
    if (Array.isArray(message)) return message.forEach(runtime.emit);
    void runtime.flush().then(() => {
      Atomics.store(message, 0, 1);
      Atomics.notify(message, 0);
    });
  });
  const channel = new threads.BroadcastChannel(CHANNEL);
  channel.onmessage = (event) => receive((event as { data: Message }).data);
  channel.unref();
  threads.setEnvironmentData(CHANNEL, true);
  const next = () => threads.receiveMessageOnPort(channel as never);
  return {
    drain() {
      for (let received = next(); received; received = next()) receive(received.message);
    },
    stop() {
      threads.setEnvironmentData(CHANNEL, false);
      channel.close();
    },
  };
}

// A channel that stayed open would receive every other thread's events too.
const post = guarded("a thread's events", (message: Message) => {
  const channel = new threads.BroadcastChannel(CHANNEL);
  channel.postMessage(message);
  channel.close();
});

/** For a worker thread. Events leave before the app's next step, since `terminate()` gives no warning. */
export function forwardingOutput(): Output {
  const batch: WatchEvent[] = [];
  const send = () => batch.length > 0 && post(batch.splice(0));
  return {
    write(event) {
      if (batch.push(event) === 1) queueMicrotask(send);
    },
    flush() {
      const flushed = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
      send();
      post(flushed);
      return awaitWaits(flushed, 0, [[0, LOAD_DEADLINE_MS + FLUSH_DEADLINE_MS]]);
    },
    close: send,
  };
}
