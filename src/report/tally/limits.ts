import { LIMIT_KINDS, type LimitKind } from '../../events/outcomes.js';
import type { AttemptRecord } from '../log/records.js';

export interface KnownLimit {
  kind: LimitKind;
  windowMs: number;
  limit: number;
}

const MAX_LIMITS = 32;

function supersedes(limit: number, at: number, known: { limit: number; at: number } | undefined): boolean {
  return !known || (at - known.at || limit - known.limit) > 0;
}

/** The latest size of each of a pool's limits. */
export class LimitTally {
  readonly #limits: (KnownLimit & { at: number })[] = [];
  #concurrency?: { limit: number; at: number };

  get concurrency(): number | undefined {
    return this.#concurrency?.limit;
  }

  add({ limits = [], concurrencyLimit, at }: AttemptRecord): void {
    if (concurrencyLimit && supersedes(concurrencyLimit, at, this.#concurrency)) {
      this.#concurrency = { limit: concurrencyLimit, at };
    }
    for (const { kind, windowMs, limit } of limits) {
      if (!limit || !windowMs) continue;
      const known = this.#limits.find((known) => known.kind === kind && known.windowMs === windowMs);
      if (!known) {
        if (LIMIT_KINDS.includes(kind) && this.#limits.length < MAX_LIMITS) {
          this.#limits.push({ kind, windowMs, limit, at });
        }
      } else if (supersedes(limit, at, known)) {
        known.limit = limit;
        known.at = at;
      }
    }
  }

  latest(): KnownLimit[] {
    return this.#limits
      .map(({ kind, windowMs, limit }) => ({ kind, windowMs, limit }))
      .sort((a, b) => LIMIT_KINDS.indexOf(a.kind) - LIMIT_KINDS.indexOf(b.kind) || a.windowMs - b.windowMs);
  }
}
