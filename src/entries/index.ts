import { activeRuntime } from '../events/runtime.js';

export type { Priority } from '../events/events.js';
export type { ScopeOptions } from '../events/runtime.js';
export { agent, pipeline, step } from './scopes.js';

/** Delivers all that has been recorded so far. For hosts that freeze the process between requests. It never rejects. */
export async function flush(): Promise<void> {
  await activeRuntime()?.flush();
}
