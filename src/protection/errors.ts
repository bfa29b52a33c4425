import type { Failure } from '../events/outcomes.js';

const BRAND = Symbol.for('ratewatch.error');

/** An error that protection throws. `instanceof` holds between copies of the package, such as a preload and a bundle. */
export abstract class ProtectionError extends Error {
  protected static readonly brand: string | undefined;

  /** What went wrong, in the terms of the telemetry. */
  readonly failure: Failure;
  readonly pool: string | undefined;
  readonly agent: string | undefined;
  readonly step: string | undefined;

  protected constructor(message: string, failure: Failure, { pool, agent, step, cause }: Origin & { cause?: unknown }) {
    super(message, cause === undefined ? undefined : { cause });
    const { brand = 'ProtectionError' } = new.target;
    this.name = brand;
    this.failure = failure;
    this.pool = pool;
    this.agent = agent;
    this.step = step;
    Object.defineProperties(this, {
      [BRAND]: { value: brand },
      // Without this, LangChain would retry what we have just given up on.
      [Symbol.for('langchain.errors.retryable')]: { value: false },
    });
  }

  static override [Symbol.hasInstance](value: unknown): boolean {
    const brand = (value as { [BRAND]?: string } | null | undefined)?.[BRAND];
    return brand !== undefined && brand === (this.brand ?? brand);
  }
}

/** Where a refused call came from. */
export interface Origin {
  pool?: string;
  agent?: string;
  step?: string;
}

function describeOrigin({ pool, agent, step }: Origin): string {
  const parts = Object.entries({ pool, agent, step }).flatMap(([name, value]) => (value ? `${name} ${value}` : []));
  return parts.length > 0 ? ` (${parts.join(', ')})` : '';
}

const REASONS = {
  retries_spent: 'The run has no retries left',
  retry_wait_spent: 'The run may not wait that long for a retry',
  not_retryable: 'Trying again cannot help',
  wait_too_long: 'The call may not wait that long for quota',
  line_full: 'Too many calls are waiting for quota',
};

export interface RetryBudgetDetails extends Origin {
  reason: keyof typeof REASONS;
  failure: Failure;
  attempts: number;
  retryAfterMs: number;
  cause?: unknown;
}

/** A call was given up, since its run may not retry or wait any more. `cause` is the SDK's error, if it threw one. */
export class RetryBudgetError extends ProtectionError {
  protected static override readonly brand = 'RetryBudgetError';

  readonly code = 'RATEWATCH_RETRY_BUDGET';
  readonly reason: RetryBudgetDetails['reason'];
  /** The limit that was hit, where that is known. */
  readonly limit: Failure['limit'];
  /** Requests that were sent for the call. */
  readonly attempts: number;
  readonly retryAfterMs: number;
  /** When to try again, in milliseconds since the epoch. */
  readonly retryAt: number;

  constructor(details: RetryBudgetDetails) {
    const { reason, failure, attempts, retryAfterMs } = details;
    const what = failure.class.replace('_', ' ') + (failure.limit ? ` on ${failure.limit}` : '');
    const message =
      `${REASONS[reason]}: ${what} after ${attempts} ${attempts === 1 ? 'attempt' : 'attempts'}` +
      `${describeOrigin(details)}. Try again in ${Math.ceil(retryAfterMs / 1000)} s.`;
    super(message, failure, details);
    this.reason = reason;
    this.limit = failure.limit;
    this.attempts = attempts;
    this.retryAfterMs = Math.ceil(retryAfterMs);
    this.retryAt = Date.now() + this.retryAfterMs;
  }
}

export interface PromptTooLargeDetails extends Origin {
  tokens: number;
  maxTokens: number;
  /** The pool's limit that it cannot fit. Without one, it is over a ceiling that the user set. */
  limit?: Failure['limit'];
}

/** A prompt was refused before it was sent. */
export class PromptTooLargeError extends ProtectionError {
  protected static override readonly brand = 'PromptTooLargeError';

  readonly code = 'RATEWATCH_PROMPT_TOO_LARGE';
  /** Our estimate. */
  readonly tokens: number;
  readonly maxTokens: number;

  constructor(details: PromptTooLargeDetails) {
    const { tokens, maxTokens, limit } = details;
    const message =
      `The request needs about ${tokens} tokens, over the ${limit ? "pool's limit" : 'ceiling'} of ${maxTokens}` +
      `${describeOrigin(details)}. Shorten the prompt${limit ? ' or lower its output limit' : ''}.`;
    super(message, { class: 'too_large', limit }, details);
    this.tokens = tokens;
    this.maxTokens = maxTokens;
  }
}

/** A stream ended before its terminal event. What was read until then is all that the model sent. */
export class TruncatedStreamError extends ProtectionError {
  protected static override readonly brand = 'TruncatedStreamError';

  readonly code = 'RATEWATCH_TRUNCATED_STREAM';

  constructor(details: Origin & { cause?: unknown }) {
    const message = `The stream ended before the answer was complete${describeOrigin(details)}.`;
    super(message, { class: 'connection_error' }, details);
  }
}
