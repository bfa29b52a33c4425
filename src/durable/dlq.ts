// The public face of the dead letter queue. The store is loaded when it is first used.
import type { DeadLetter, DeadLetterContent, DeadLetterFilter } from './dead-letters.js';
import type { ReplayOptions, ReplaySummary } from './replay.js';

export const dlq = {
  /** The dead letters that match, oldest first. */
  async list(filter: DeadLetterFilter = {}): Promise<DeadLetter[]> {
    return (await import('./dead-letters.js')).list(filter);
  },

  /** One dead letter, with its input and the results of its stages. `name` is needed only if two share the id. */
  async show(id: string | number, options: { name?: string } = {}): Promise<DeadLetterContent | undefined> {
    return (await import('./dead-letters.js')).show(id, options);
  },

  /** Resumes the dead letters that match, at low priority, with the `durable` functions defined in this process. */
  async replay(options: ReplayOptions = {}): Promise<ReplaySummary> {
    return (await import('./replay.js')).replay(options);
  },

  /** Deletes the dead letters that match, except any being replayed. To match every one, pass `{ all: true }`. */
  async drop(filter: DeadLetterFilter & { all?: boolean }): Promise<DeadLetter[]> {
    return (await import('./dead-letters.js')).drop(filter);
  },
};
