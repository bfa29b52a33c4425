// Where no library says which requests belong together, a failed call waits here for a request that looks like its retry.
import type { readClient } from '../providers/clients.js';
import type { AttemptEvent } from '../events/events.js';
import type { Attempt } from './attempt.js';
import type { Call } from './call.js';

type ClientFacts = ReturnType<typeof readClient>;

const MAX_OBEYED_WAIT_MS = 600_000;
const MAX_BACKOFF_MS = 65_000;

export function retryKey(attempt: Attempt, client: ClientFacts, retryCount: number | undefined): string {
  return client.invocationId ?? `${attempt.scope?.id} ${retryCount} ${attempt.fingerprint()}`;
}

/** The key under which the retry of `attempt` would arrive. */
export function nextRetryKey(attempt: Attempt, client: ClientFacts): string {
  return retryKey(attempt, client, client.retryCount === undefined ? undefined : client.retryCount + 1);
}

export function mayBeRetried(attempt: Attempt, { outcome }: AttemptEvent, client: ClientFacts): boolean {
  if (client.lastAttempt) return false;
  const countsRetries = client.retryCount !== undefined;
  // An SDK's timer looks like an abort from here.
  if (outcome === 'cancelled') return countsRetries && attempt.status === undefined;
  const status = attempt.status ?? 0;
  if (!attempt.refused) return outcome === 'timeout' || outcome === 'connection_error';
  // The SDKs that count their retries read an error's body only in order to throw it.
  if (countsRetries && attempt.body?.onDemand) return attempt.discarded || attempt.chunks === 0;
  return status === 408 || status === 409 || status === 429 || status >= 498;
}

/** Longer than any SDK's or framework's back-off after this attempt. */
export function patienceMs({ number, failure }: AttemptEvent): number {
  const asked = Math.min(failure?.retryAfterMs ?? 0, MAX_OBEYED_WAIT_MS);
  return 1.25 * asked + Math.min(2000 * 2 ** number, MAX_BACKOFF_MS);
}

class WaitingCalls {
  #byKey = new Map<string, Set<Call>>();

  get empty(): boolean {
    return this.#byKey.size === 0;
  }

  add(key: string, call: Call): void {
    this.#byKey.set(key, (this.#byKey.get(key) ?? new Set<Call>()).add(call));
  }

  delete(key: string, call: Call): void {
    const twins = this.#byKey.get(key);
    if (twins?.delete(call) && twins.size === 0) this.#byKey.delete(key);
  }

  first(key: string): Call | undefined {
    return this.#byKey.get(key)?.values().next().value;
  }
}

export const waitingCalls = new WaitingCalls();
