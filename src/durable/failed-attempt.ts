import { FAILURE_CLASSES, type Failure } from '../events/outcomes.js';
import { StoreError } from '../store/errors.js';
import type { FailedAttempt } from '../store/store.js';
import type { Flaw } from '../tracking/evidence.js';
import { isTransient } from '../tracking/flaw-behind.js';
import { causesOf, errorTypeOf } from '../tracking/thrown.js';

export const REASONS = [...FAILURE_CLASSES, 'truncated', 'crashed'] as const;

/** Why a run failed, as it is stored. */
export interface RunError extends Pick<Failure, 'status' | 'code' | 'limit'> {
  /** `crashed`: its lease ran out. `error`: anything that is not one of the others, such as a 400 or a bug. */
  reason: (typeof REASONS)[number];
  /** The class of what was thrown. */
  name?: string;
  /** Only of an error that did not come from a provider, whose messages may quote a key. */
  message?: string;
}

const MAX_MESSAGE_LENGTH = 2000;
const FIRST_DELAY_MS = 10_000;
const FIRST_QUOTA_DELAY_MS = 900_000;
const LONGEST_DELAY_MS = 3_600_000;
const LONGEST_ASKED_DELAY_MS = 32 * 86_400_000;

interface Facts {
  error: unknown;
  flaw: Flaw | undefined;
  stage: string | undefined;
  attempts: number;
  retryDelayMs: number | undefined;
  time: number;
}

export function toFailedAttempt({ error, flaw, stage, attempts, retryDelayMs, time }: Facts): FailedAttempt {
  const { status, code, limit, retryAfterMs } = flaw?.failure ?? {};
  const reason = REASONS.find((known) => known === flaw?.reason) ?? 'error';
  const message = flaw || isFromSdk(error) ? undefined : messageOf(error)?.slice(0, MAX_MESSAGE_LENGTH);
  const name = error instanceof Error ? errorTypeOf(error) : undefined;
  const stored: RunError = { reason, name, status, code, limit, message };

  const firstMs = retryDelayMs ?? (reason === 'quota_exhausted' ? FIRST_QUOTA_DELAY_MS : FIRST_DELAY_MS);
  const backOffMs = Math.min(firstMs * 2 ** Math.min(attempts - 1, 30), Math.max(firstMs, LONGEST_DELAY_MS));
  const delayMs = retryAfterMs ? Math.min(retryAfterMs, LONGEST_ASKED_DELAY_MS) : backOffMs;
  return {
    stage,
    error: JSON.stringify(stored),
    retryAt: Math.ceil(time + delayMs),
    transient: flaw ? isTransient(flaw) : error instanceof StoreError,
  };
}

/** An error in a stream has no status, so without the preload only what its SDK attached gives it away. */
function isFromSdk(error: unknown): boolean {
  return causesOf(error).some((link) => 'headers' in link || '$fault' in link);
}

export function messageOf(error: unknown): string | undefined {
  const message = typeof error === 'string' ? error : (error as Partial<Error> | null | undefined)?.message;
  return typeof message === 'string' ? message : undefined;
}
