// OpenAI's headers do not say what period a limit is for, and `requests` can be daily.
import { DAY, HOUR, MINUTE, SECOND } from './time.js';

/** Further off than any reset of a per-minute limit, even one that is overdrawn. */
const BEYOND_A_MINUTE = 3 * MINUTE;

/**
 * Whether a bucket that refills evenly over `window` would be `used` short, with `resetMs` to go until it is full.
 * `remaining` is rounded down, so up to one unit may already be back. A reset in whole seconds is more likely
 * the clock of a fixed window, and has to fit exactly.
 */
function refillsOver(window: number, limit: number, used: number, resetMs: number): boolean {
  const missing = (resetMs * limit) / window;
  const slack = resetMs <= MINUTE && resetMs % SECOND === 0 ? 0 : 1;
  return missing >= 0.98 && missing <= used * 1.02 && missing >= used * 0.98 - slack;
}

/** One of a few set periods, never the raw ratio, so that it is the same from one response to the next. */
export function inferWindow(limit?: number, remaining?: number, resetMs?: number): number {
  if (resetMs === undefined) return MINUTE;
  const used = limit === undefined || remaining === undefined ? 0 : limit - remaining;
  if (limit && used > 0) {
    if (refillsOver(DAY, limit, used, resetMs)) return DAY;
    if (resetMs > MINUTE && resetMs <= HOUR && refillsOver(HOUR, limit, used, resetMs)) return HOUR;
  }
  return resetMs > BEYOND_A_MINUTE ? DAY : MINUTE;
}

/** Azure sends a bare number, in seconds or in milliseconds. The one nearer to the time that a refill needs is meant. */
export function bareReset(reset: number, window: number, limit?: number, remaining?: number): number {
  if (reset * SECOND > window) return reset;
  if (!limit || remaining === undefined) return reset * SECOND;
  const refill = ((limit - remaining) / limit) * window;
  return Math.abs(reset - refill) <= 1 ? reset : reset * SECOND;
}
