import { setImmediate } from 'node:timers/promises';

/** In bytes: what this thread still holds after collections, and what the whole process occupies. Needs --expose-gc. */
export async function memoryInUse() {
  // Weak references and finalizers each let go only after a turn of the event loop.
  for (let turn = 0; turn < 3; turn++) {
    await setImmediate();
    globalThis.gc();
  }
  const { heapUsed, external, rss } = process.memoryUsage();
  return { held: heapUsed + external, resident: rss };
}
