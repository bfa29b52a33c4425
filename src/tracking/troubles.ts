import type { CallEvent } from '../events/events.js';
import { isFailure } from '../events/outcomes.js';

/** A call that went wrong. It is handed up from scope to scope until something makes up for it. */
export interface Trouble {
  call: CallEvent;
  /** Identifies its request, if one was sent. */
  fingerprint?: string;
  /** It has been dealt with, or reported another way. */
  forgiven?: true;
  /** Each is reported at the innermost scope alone. */
  blamedForSwallowing?: true;
  blamedForEmptiness?: true;
}

/** A call that its provider has accepted. */
export interface AnsweredRequest {
  model: string;
  startedAt: number;
  matches(fingerprint: string): boolean;
}

const MAX_TROUBLES = 1000;
// Equal requests that begin together are samples, each wanted for itself.
const MIN_HEDGE_DELAY_MS = 250;

export function isRedoneBy({ fingerprint, call }: Trouble, request: AnsweredRequest): boolean {
  return fingerprint !== undefined && call.endedAt <= request.startedAt && request.matches(fingerprint);
}

/** A hedge is the same request, sent again while the first is still under way. */
function isHedgedBy({ fingerprint, call }: Trouble, request: AnsweredRequest): boolean {
  const sentLater = request.startedAt - call.call.startedAt >= MIN_HEDGE_DELAY_MS;
  return fingerprint !== undefined && isFailure(call.outcome) && sentLater && request.matches(fingerprint);
}

function isCutInSilence({ call }: Trouble): boolean {
  return call.outcome === 'truncated' && !call.failure;
}

export function isTroubled({ outcome, call }: CallEvent): boolean {
  if (outcome === 'output_limit') return (call.maxTokens ?? Infinity) > 1;
  return isFailure(outcome) || outcome === 'truncated' || outcome === 'empty' || outcome === 'filtered';
}

/**
 * The troubles of one scope. A call that began after one, and was answered, makes up for it. The exception is a stream
 * that was cut in silence: the app may be building on its text, so only the same request, made again, will do.
 */
export class Troubles {
  #all: Trouble[] = [];
  /** Of those answered, the one that began last. */
  #latest: AnsweredRequest | undefined;

  add(trouble: Trouble): void {
    // A hedge that is still streaming can be told by its request.
    if (this.#latest && isHedgedBy(trouble, this.#latest)) return;
    if (this.#all.push(trouble) > MAX_TROUBLES) this.#all.shift();
  }

  answered(request: AnsweredRequest): void {
    if (!this.#latest || request.startedAt > this.#latest.startedAt) this.#latest = request;
    if (this.#all.length > 0)
      this.#all = this.standing().filter((trouble) => !isRedoneBy(trouble, request) && !isHedgedBy(trouble, request));
  }

  /** Gives those that stand. An ended scope lingers in the context of timers and sockets, so it lets go of the rest. */
  close(): Trouble[] {
    if (this.#all.length > 0) this.#all = this.standing();
    this.#latest = undefined;
    return this.#all;
  }

  standing(): Trouble[] {
    const lastAnswerBegan = this.#latest?.startedAt ?? -Infinity;
    return this.#all.filter(
      (trouble) => !trouble.forgiven && (isCutInSilence(trouble) || trouble.call.endedAt > lastAnswerBegan),
    );
  }
}
