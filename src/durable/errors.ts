import type { Failure } from '../events/outcomes.js';

/** Another worker holds the run, or has taken it over from this one. */
export class RunHeldError extends Error {
  override readonly name = 'RunHeldError';
}

/** The id belongs to a run with another input. */
export class InputMismatchError extends Error {
  override readonly name = 'InputMismatchError';
}

/** Nothing threw, but the result rests on a cut stream or on a failure that was swallowed. The run is a dead letter. */
export class IncompleteRunError extends Error {
  override readonly name = 'IncompleteRunError';
  /** `truncated`, or the class of the failure, such as `rate_limited`. */
  readonly reason: string;
  readonly failure: Failure | undefined;

  constructor(what: string, { reason, failure }: { reason: string; failure?: Failure }, cause?: unknown) {
    const flaw = reason === 'truncated' ? 'a stream that was cut' : `a swallowed failure (${reason})`;
    super(`${what} rests on ${flaw}, so it was not stored as done.`, cause === undefined ? undefined : { cause });
    this.reason = reason;
    this.failure = failure;
  }
}
