import { activeRuntime } from '../events/runtime.js';

export type { Priority } from '../events/events.js';
export type { DeadLetter, DeadLetterContent, DeadLetterFilter } from '../durable/dead-letters.js';
export { dlq } from '../durable/dlq.js';
export { checkpoint, durable, type DurableOptions, type RunOptions } from '../durable/durable.js';
export { IncompleteRunError, InputMismatchError, RunHeldError } from '../durable/errors.js';
export type { RunError } from '../durable/failed-attempt.js';
export type { ReplayOptions, ReplayProgress, ReplaySummary } from '../durable/replay.js';
export type { CheckpointOptions } from '../store/stage-hosts.js';
export { cached, type CacheOptions } from '../protection/cached.js';
export { fallback } from '../protection/fallback.js';
export { StoreError, UnstorableValueError } from '../store/errors.js';
export type { BudgetLease, BudgetRequest, ScopeOptions } from '../events/runtime.js';
export { PromptTooLargeError, RetryBudgetError, TruncatedStreamError } from '../protection/errors.js';
export { estimateTokens, type EstimateOptions } from '../protection/tokens/estimate.js';
export { trimMessages, type TrimOptions } from '../protection/tokens/trim.js';
export { budget } from './budget.js';
export { agent, pipeline, step } from './scopes.js';

/** Delivers all that has been recorded so far. For hosts that freeze the process between requests. It never rejects. */
export async function flush(): Promise<void> {
  await activeRuntime()?.flush();
}
