import type { AttemptEvent, LimitReading } from '../../events/events.js';
import { METRICS } from '../../events/metrics.js';
import { now } from '../../platform/clock.js';
import type { Instruments } from './instruments.js';
import type { Labels, Series, SeriesTable } from './series.js';

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
const SHORTEST_MONTH_MS = 28 * DAY_MS;

interface Remainder {
  /** When its request was sent. A long stream ends after newer requests, and brings an older reading. */
  askedAt: number;
  readAt: number;
  remaining: number;
  /** The limit, or where none is stated the most that was ever left. */
  full: number;
  refillMs: number;
}

const windowOf = ({ windowMs }: LimitReading) =>
  windowMs < DAY_MS ? 'minute' : windowMs < SHORTEST_MONTH_MS ? 'day' : 'month';
const scaleOf = ({ windowMs }: LimitReading) => (windowMs < DAY_MS ? MINUTE_MS / windowMs : 1);
const sizeOf = (reading: LimitReading) => (reading.limit ?? Infinity) * scaleOf(reading);

/** Two windows under a day come to the same label, and the tighter one speaks for both. */
function isTighter(other: LimitReading, reading: LimitReading): boolean {
  return other.kind === reading.kind && windowOf(other) === windowOf(reading) && sizeOf(other) < sizeOf(reading);
}

/** What is left now, if the limit has refilled evenly since it was read. */
function aged({ readAt, remaining, full, refillMs }: Remainder, time: number): number {
  const age = Math.max(0, time - readAt);
  return age >= refillMs ? full : Math.floor(remaining + ((full - remaining) * age) / refillMs);
}

/** The gauges of each pool's limits, and of what is left of them. */
export class LimitGauges {
  readonly #sizes = new Map<Series, number>();
  readonly #remainders = new Map<Series, Remainder>();
  readonly #sizeTable: SeriesTable;
  readonly #remainingTable: SeriesTable;

  constructor(instruments: Instruments) {
    this.#sizeTable = instruments.gauge(METRICS.limitSize, () => {
      for (const [series, size] of this.#sizes) series.value = size;
    });
    this.#remainingTable = instruments.gauge(METRICS.limitRemaining, () => {
      const time = now();
      for (const [series, remainder] of this.#remainders) series.value = aged(remainder, time);
    });
  }

  write(attempt: AttemptEvent, limits: LimitReading[], pool: Labels): void {
    for (const reading of limits) {
      if (limits.some((other) => isTighter(other, reading))) continue;
      const own = { limitKind: reading.kind, limitWindow: windowOf(reading) };
      const size = reading.limit === undefined ? undefined : this.#sizeTable.whole(pool, own);
      if (size) this.#sizes.set(size, sizeOf(reading));
      if (reading.remaining === undefined) continue;
      const series = this.#remainingTable.whole(pool, own);
      if (series) this.#setRemainder(series, attempt, reading, reading.remaining * scaleOf(reading));
    }
  }

  #setRemainder(series: Series, attempt: AttemptEvent, reading: LimitReading, remaining: number): void {
    const last = this.#remainders.get(series);
    if (last && last.askedAt > attempt.startedAt) return;
    const longestMs = reading.windowMs < DAY_MS ? Math.min(reading.windowMs, MINUTE_MS) : reading.windowMs;
    this.#remainders.set(series, {
      askedAt: attempt.startedAt,
      readAt: attempt.endedAt,
      remaining,
      full: reading.limit === undefined ? Math.max(remaining, last?.full ?? 0) : sizeOf(reading),
      refillMs: Math.min(reading.resetMs ?? longestMs, longestMs),
    });
  }
}
