import type { AnomalyKind } from '../events/outcomes.js';

/** What to do about each kind, in one sentence. */
export const REMEDIES: Record<AnomalyKind, string> = {
  retry_absorbed: 'If this is frequent, pace the calls (RATEWATCH_PROTECT=1) or raise the limit.',
  masked_rate_limit: 'Pace the calls (RATEWATCH_PROTECT=1) or raise the limit; a longer timeout only hides it.',
  quota_exhausted: 'Retrying will not help: add credit, raise the quota or move to another model.',
  oversized_prompt: 'Waiting will not help: shorten the prompt, or lower the output limit.',
  truncated_stream: 'Treat the answer as partial and ask again; RATEWATCH_PROTECT=1 makes a cut stream throw.',
  error_in_200: 'Check the answer for an error before using it, and check any gateway on the way.',
  empty_response: 'Check for an empty answer before using it, and change the prompt before asking again.',
  output_limit: 'Raise the output limit, or ask for a shorter answer.',
  stalled_stream: 'Give the stream an idle timeout, and ask again when it fires.',
  abandoned_stream: 'Read the stream to its end or cancel it: it holds a connection, and the tokens are billed.',
  orphaned_promise: 'Await the call, or abort it when its answer is no longer wanted.',
  swallowed_error: 'Rethrow the error, or make the fallback explicit with fallback().',
  null_result: 'Let the failure through instead of passing on an empty result.',
  stuck_pipeline: 'Look for a retry loop without a bound or a promise that never settles, and give the run a deadline.',
};
