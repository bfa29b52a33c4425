// Where a checkpoint's result is stored. Kept globally, since a process may hold several copies of this package.
import { AsyncLocalStorage } from 'node:async_hooks';
import type { ScopeOptions } from '../events/runtime.js';

export interface CheckpointOptions extends Pick<ScopeOptions, 'priority'> {
  /** Tells this stage from the others of its name, such as the id of the item that it works on. */
  key?: string | number;
}

/** The body of a run or of a stage, in which further stages may begin. */
export interface StageHost {
  stage<T>(name: string, options: CheckpointOptions, work: () => T): Promise<Awaited<T>>;
  /** The host for work that another attempt may skip. Its stages are numbered apart, under `key`. */
  aside(key: string): StageHost;
}

const HOSTS = Symbol.for('ratewatch.stageHosts');

export const hosts = ((globalThis as { [HOSTS]?: AsyncLocalStorage<StageHost> })[HOSTS] ??= new AsyncLocalStorage());

export function runAside<T>(key: string, work: () => T): T {
  const host = hosts.getStore();
  return host ? hosts.run(host.aside(key), work) : work();
}
