// Keys that share a pool need not share a quota. So what each was told is kept apart, and out of the shared ledger.
import type { Charge, LimitReading } from '../events/events.js';
import type { Failure } from '../events/outcomes.js';
import { BoundedMap } from '../platform/bounded-map.js';

/** Stands for whoever sends a request. Nothing, for work that we cannot see. */
export type Credential = string | undefined;

interface Standing {
  exhausted?: { failure: Failure; until: number };
  read?: { left: Charge; until: number };
}

const MAX_CREDENTIALS = 1000;
/** Credit can be topped up at any time, and a delay that comes with a daily limit is often far too short. */
const EXHAUSTED_FOR_MS = 60_000;
const READING_KEPT_MS = 3_600_000;

/** What the provider has told each credential of one pool. One that is forgotten finds out again. */
export class Standings {
  /** The longest unheard of first. */
  readonly #known = new BoundedMap<Credential, Standing>(MAX_CREDENTIALS);

  noteExhausted(credential: Credential, failure: Failure, now: number): void {
    const until = now + Math.max(EXHAUSTED_FOR_MS, failure.retryAfterMs ?? 0);
    const standing = this.#renew(credential);
    if (until > (standing.exhausted?.until ?? 0)) standing.exhausted = { failure, until };
  }

  exhaustion(credential: Credential, now: number): (Failure & { retryAfterMs: number }) | undefined {
    const met = this.#known.get(credential)?.exhausted;
    return met && met.until > now ? { ...met.failure, retryAfterMs: Math.ceil(met.until - now) } : undefined;
  }

  noteReadings(credential: Credential, limits: LimitReading[], now: number): void {
    if (limits.length === 0) return;
    const left: Charge = {};
    for (const { kind, remaining } of limits.toSorted((a, b) => a.windowMs - b.windowMs)) {
      if (remaining !== undefined) left[kind] = remaining;
    }
    this.#renew(credential).read = { left, until: now + READING_KEPT_MS };
  }

  /** What its last response said was left of the longest limit of each kind. Nothing, if it cannot find out. */
  left(credential: Credential, now: number): Charge | undefined {
    if (credential === undefined) return undefined;
    const read = this.#known.get(credential)?.read;
    return read && read.until > now ? read.left : {};
  }

  #renew(credential: Credential): Standing {
    const standing = this.#known.get(credential) ?? {};
    this.#known.delete(credential);
    this.#known.set(credential, standing);
    return standing;
  }
}
