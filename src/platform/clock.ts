import timers from 'node:timers';

// Taken at load, so that an app's fake timers neither stop ours nor see them.
export const { setTimeout, clearTimeout, setInterval, clearInterval, setImmediate } = timers;
export const { queueMicrotask } = globalThis;
const wallClock = Date.now;
const monotonic = performance.now.bind(performance);

const MAX_DRIFT_MS = 1000;
let origin = performance.timeOrigin;

/** Milliseconds since the epoch, with a fraction. It follows the wall clock over a suspend or a large correction. */
export function now(): number {
  const time = origin + monotonic();
  const drift = wallClock() - time;
  if (Math.abs(drift) < MAX_DRIFT_MS) return time;
  origin += drift;
  return time + drift;
}
