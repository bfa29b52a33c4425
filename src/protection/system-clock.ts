import type { Clock } from '../budget/clock.js';
import { clearTimeout, now, setTimeout } from '../platform/clock.js';

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now,
  after(delayMs, task, background) {
    const timer = setTimeout(task, Math.min(delayMs, LONGEST_TIMER_MS));
    if (background) timer.unref();
    return () => clearTimeout(timer);
  },
};

/** Its timers never keep the process alive. */
export const backgroundClock: Clock = { now, after: (delayMs, task) => systemClock.after(delayMs, task, true) };
