import { reportBug } from './terminal.js';

/** Wraps code of ours that the app's code calls, so that nothing it throws reaches the app. */
export function guarded<Args extends unknown[], Result>(
  where: string,
  work: (...args: Args) => Result,
): (...args: Args) => Result | undefined {
  return (...args) => {
    try {
      return work(...args);
    } catch (error) {
      reportBug(where, error);
      return undefined;
    }
  };
}
