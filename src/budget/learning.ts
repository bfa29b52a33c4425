// Turns what a provider says about a limit into a meter, and corrects that meter from each later response.
import type { LimitReading } from '../events/events.js';
import type { Failure } from '../events/outcomes.js';
import { dropExpired, holdEvenly, holdUntil, refill, roomAt, spend } from './meters.js';
import type { Bucket, FixedWindow, Meter, SlidingWindow } from './meters.js';

interface Sample {
  used: number;
  resetMs: number;
}

export interface LearnedLimit {
  meter: Meter;
  readAt: number;
  /** An earlier reading to compare with, and what the last comparison showed. */
  sample?: Sample;
  refills?: boolean;
}

/** The request whose response carried a reading. Amounts are of the reading's kind. */
export interface Witness {
  turn: number;
  sentAt: number;
  /** What was sent after it, which the provider had probably not seen. */
  sentSince: number;
  /** The most that the provider may not have counted yet. */
  uncounted: number;
  /** Why the provider refused it, if it did. */
  failure?: Failure;
}

type Reading = LimitReading & { limit: number; remaining: number };

/** Providers round a reset up to as much as a second. */
const RESET_ROUNDING_MS = 1000;
const CLOCK_ERROR_MS = 20;

/** In a bucket the reset is in proportion to the use. In a fixed window it falls as the use rises. */
function compareSamples(a: Sample, b: Sample, limit: number): boolean | undefined {
  const [small, large] = a.used < b.used ? [a, b] : [b, a];
  if (large.used < limit / 4 || small.used > large.used * 0.6) return undefined;
  const rounding = large.resetMs / large.used;
  const error = Math.abs(small.resetMs - (large.resetMs * small.used) / large.used);
  return error <= large.resetMs * 0.15 + (large.used > 5 ? rounding : 0);
}

function fitsStatedWindow({ used, resetMs }: Sample, { limit, windowMs }: Reading): boolean {
  const expected = (used * windowMs) / limit;
  return Math.abs(resetMs - expected) <= Math.min(expected * 0.5, expected * 0.1 + RESET_ROUNDING_MS);
}

function correctBucket(meter: Bucket, { limit, remaining, resetMs = 0 }: Reading, witness: Witness, now: number): void {
  if (witness.turn < meter.readTurn) return;
  meter.readTurn = witness.turn;
  refill(meter, now);
  meter.limit = limit;
  // Rounding blurs the pace of refill while little is used.
  if (remaining <= limit * 0.75 && resetMs > 0) meter.windowMs = (resetMs * limit) / (limit - remaining);
  const most = Math.min(limit, remaining + ((now - witness.sentAt) * limit) / meter.windowMs) - witness.sentSince;
  if (meter.level > most) {
    // A provider reports whole units, so a gap of less than one says nothing of other users.
    meter.foreign += Math.max(0, meter.level - most - 1);
    meter.level = most;
  }
  meter.level = Math.max(meter.level, remaining - witness.uncounted);
}

function correctFixed(meter: FixedWindow, reading: Reading, { sentAt }: Witness, now: number): void {
  const { limit, remaining, resetMs = 0 } = reading;
  meter.limit = limit;
  // A request that was sent in one window can arrive in the next.
  const earliestEnd = sentAt + resetMs - (resetMs % RESET_ROUNDING_MS === 0 ? RESET_ROUNDING_MS : CLOCK_ERROR_MS);
  if (sentAt >= meter.wholeAt || earliestEnd > meter.wholeAt) {
    meter.openedAt = Math.min(meter.wholeAt, sentAt);
    meter.wholeAt = now + resetMs;
    meter.reported = remaining;
  } else if (Math.max(sentAt, earliestEnd) >= meter.openedAt) {
    meter.reported = Math.min(meter.reported, remaining);
    // With nothing used, a reset of zero does not tell when the window ends.
    if (remaining < limit) meter.wholeAt = Math.min(meter.wholeAt, now + resetMs);
  }
}

function correctSliding(meter: SlidingWindow, { limit, remaining }: Reading, witness: Witness, now: number): void {
  meter.limit = limit;
  dropExpired(meter, now);
  const room = roomAt(meter, now, 0);
  if (room > remaining) {
    const { failure } = witness;
    if (failure?.retryAfterMs !== undefined) holdUntil(meter, room - remaining, now + failure.retryAfterMs);
    // Others used it at times unknown. To take it all for new would stop the pool for a whole window.
    else if (failure?.class === 'rate_limited') holdEvenly(meter, room - remaining, now);
    else spend(meter, room - remaining, now);
    return;
  }
  let returned = remaining - witness.uncounted - room;
  for (const use of meter.uses) {
    if (returned <= 0) break;
    const amount = Math.min(use[1], returned);
    use[1] -= amount;
    meter.used -= amount;
    returned -= amount;
  }
}

function newMeter(shape: Meter['shape'], reading: Reading, witness: Witness, now: number, known?: Meter): Meter {
  const { kind, limit, windowMs, remaining } = reading;
  if (shape === 'sliding') return { shape, kind, limit, windowMs, uses: [], used: 0 };
  if (shape === 'fixed') return { shape, kind, limit, windowMs, reported: limit, openedAt: 0, wholeAt: 0 };
  // In the middle of a burst, requests that were sent before this one may still be on their way.
  const level = remaining - (known ? witness.uncounted : witness.sentSince);
  return { shape, kind, limit, windowMs, level, at: known ? now : witness.sentAt, foreign: 0, readTurn: 0 };
}

export function learn(known: LearnedLimit | undefined, reading: Reading, witness: Witness, now: number): LearnedLimit {
  let { sample, refills } = known ?? {};
  let shape: Meter['shape'] = 'sliding';
  if (reading.resetMs !== undefined) {
    const latest = { used: reading.limit - reading.remaining, resetMs: reading.resetMs };
    const verdict = sample && compareSamples(sample, latest, reading.limit);
    if (verdict !== undefined || !sample) sample = latest;
    refills = verdict ?? refills;
    // A fixed window's reading can look like a bucket's by chance, so one that did not outweighs it.
    const likely = known?.meter.shape !== 'fixed' && fitsStatedWindow(latest, reading);
    shape = (refills ?? likely) ? 'bucket' : 'fixed';
  }
  const meter = known?.meter.shape === shape ? known.meter : newMeter(shape, reading, witness, now, known?.meter);
  if (meter.shape === 'bucket') correctBucket(meter, reading, witness, now);
  else if (meter.shape === 'fixed') correctFixed(meter, reading, witness, now);
  else correctSliding(meter, reading, witness, now);
  return { meter, readAt: now, sample, refills };
}
