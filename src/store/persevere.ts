import { now, setTimeout } from '../platform/clock.js';
import { StoreError } from './errors.js';

const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 500;

/** Tries again, for up to `patienceMs`, while the store's fault is one that may pass. */
export async function persevere<T>(patienceMs: number, operation: () => Promise<T>): Promise<T> {
  const deadline = now() + patienceMs;
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
    try {
      return await operation();
    } catch (error) {
      if (!(error instanceof StoreError && error.transient) || now() >= deadline) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
  }
}
