import type { CallEvent } from '../events/events.js';
import { isFailure } from '../events/outcomes.js';

/** A call that went wrong. It is handed up from scope to scope until something makes up for it. */
export interface Trouble {
  call: CallEvent;
  /** Identifies the request of a cut stream. */
  fingerprint?: string;
  /** It has been dealt with, or reported another way. */
  forgiven?: true;
  /** Each is reported at the innermost scope alone. */
  blamedForSwallowing?: true;
  blamedForEmptiness?: true;
}

const MAX_TROUBLES = 1000;

export function isTroubled({ outcome, call }: CallEvent): boolean {
  if (outcome === 'output_limit') return (call.maxTokens ?? Infinity) > 1;
  return isFailure(outcome) || outcome === 'truncated' || outcome === 'empty' || outcome === 'filtered';
}

/** The troubles of one scope that nothing has made up for yet. */
export class Troubles {
  #all: Trouble[] = [];

  add(trouble: Trouble): void {
    if (this.#all.push(trouble) > MAX_TROUBLES) this.#all.shift();
  }

  /**
   * A call that began at `startedAt` was answered. That makes up for what had gone wrong by then, except a stream that
   * was cut in silence: the app may be building on its text, so only the same request, made again, does.
   */
  answered(startedAt: number, fingerprint: () => string | undefined): void {
    this.#all = this.#all.filter(
      (trouble) =>
        trouble.call.endedAt > startedAt ||
        (trouble.fingerprint !== undefined && trouble.fingerprint !== fingerprint()),
    );
  }

  standing(): Trouble[] {
    return this.#all.filter((trouble) => !trouble.forgiven);
  }
}
