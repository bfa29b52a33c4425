import { isFailure, type Outcome } from '../../events/outcomes.js';

/** The conventions' `error.type`. A cut stream is an error; a deliberate cancel or a poor answer is not. */
export function errorTypeOf(outcome: Outcome): string | undefined {
  return outcome !== 'ok' && (outcome === 'truncated' || isFailure(outcome)) ? outcome : undefined;
}
