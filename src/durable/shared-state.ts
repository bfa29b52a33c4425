// The command line, the preload and a bundled app may each have a copy of this package, so these are kept globally.
import { AsyncLocalStorage } from 'node:async_hooks';
import type { ScopeOptions } from '../events/runtime.js';

export interface CheckpointOptions extends Pick<ScopeOptions, 'priority'> {
  /** Tells this stage from the others of its name, such as the id of the item that it works on. */
  key?: string | number;
}

/** The body of a run or of a stage, in which further stages may begin. */
export interface StageHost {
  stage<T>(name: string, options: CheckpointOptions, work: () => T): Promise<Awaited<T>>;
}

/** Makes another attempt at a dead letter. Gives `false` if another worker came first, and rejects if it fails. */
export type Resume = (id: string, lastToken: string) => Promise<boolean>;

interface SharedState {
  hosts: AsyncLocalStorage<StageHost>;
  definitions: Map<string, Resume>;
}

const DURABLE = Symbol.for('ratewatch.durable');

export const { hosts, definitions }: SharedState = ((globalThis as { [DURABLE]?: SharedState })[DURABLE] ??= {
  hosts: new AsyncLocalStorage(),
  definitions: new Map(),
});
