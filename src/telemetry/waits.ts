/// <reference lib="es2024.sharedmemory" />
import { clearInterval, setInterval } from '../platform/clock.js';

/** A wait on a place in shared memory. */
export type Wait = [whileValueIs: number, timeoutMs: number];

const NEVER_MS = 2 ** 30;

export async function awaitWaits(shared: Int32Array, index: number, waits: Iterable<Wait>): Promise<void> {
  // Waiting on memory does not keep the thread alive, and the app is awaiting us.
  const keepAlive = setInterval(() => {}, NEVER_MS);
  try {
    for (const wait of waits) await Atomics.waitAsync(shared, index, ...wait).value;
  } finally {
    clearInterval(keepAlive);
  }
}
