/** The ways in which an attempt or a call fails outright. */
export const FAILURE_CLASSES = [
  'rate_limited', // a short limit: waiting helps
  'quota_exhausted', // a daily, monthly, spend or credit limit
  'overloaded',
  'too_large', // cannot fit the context or the pool's limit, however long it waits
  'timeout',
  'connection_error',
  'error',
] as const;
export type FailureClass = (typeof FAILURE_CLASSES)[number];

export const OUTCOMES = [
  'ok', // complete and usable; a tool call or a refusal is too
  'empty',
  'output_limit',
  'filtered',
  'truncated', // a stream that ended or broke before its terminal event
  'queued', // a background job was accepted
  'cancelled', // the app aborted, or stopped reading on purpose
  'abandoned', // a stream that was dropped, unfinished and not cancelled
  'unread', // answered, but the app never read the body or it was past our limits
  'interrupted', // the process ended first
  ...FAILURE_CLASSES,
] as const;
export type Outcome = (typeof OUTCOMES)[number];

export const LIMIT_KINDS = ['requests', 'tokens', 'input_tokens', 'output_tokens'] as const;
export type LimitKind = (typeof LIMIT_KINDS)[number];

/** Why something failed. Holds no text from the provider but a short error code. */
export interface Failure {
  class: FailureClass;
  /** The limit that was hit, where the provider says. */
  limit?: LimitKind | 'concurrency' | 'spend' | 'context';
  /** An identifier such as `rate_limit_exceeded` or `ECONNRESET`, never a message. */
  code?: string;
  status?: number;
  /** The wait that the provider asked for. */
  retryAfterMs?: number;
  /** The error came in the body or stream of a successful response. */
  inBody?: true;
}

/** A failure that more quota or capacity would have avoided. */
export function isLimit(outcome: Outcome): boolean {
  return outcome === 'rate_limited' || outcome === 'quota_exhausted' || outcome === 'overloaded';
}

export function isFailure(outcome: Outcome): outcome is FailureClass {
  return (FAILURE_CLASSES as readonly Outcome[]).includes(outcome);
}

export type Severity = 'info' | 'warning' | 'error';

export const ANOMALY_SEVERITIES = {
  retry_absorbed: 'info',
  masked_rate_limit: 'error',
  quota_exhausted: 'error',
  oversized_prompt: 'error',
  truncated_stream: 'error',
  error_in_200: 'error',
  empty_response: 'warning',
  output_limit: 'warning',
  stalled_stream: 'warning',
  abandoned_stream: 'warning',
  orphaned_promise: 'error',
  swallowed_error: 'error',
  null_result: 'error',
  stuck_pipeline: 'error',
} as const satisfies Record<string, Severity>;
export type AnomalyKind = keyof typeof ANOMALY_SEVERITIES;
