// A meter is our picture of one limit. Meters are plain data, so that processes can share them.
import type { LimitKind } from '../events/outcomes.js';

interface Sized {
  kind: LimitKind;
  limit: number;
  windowMs: number;
}

/** A limit that comes back continuously. */
export interface Bucket extends Sized {
  shape: 'bucket';
  level: number;
  at: number;
  /** Recent use that was not ours. As much is kept free, since more will come before we hear of it. */
  foreign: number;
  /** The turn of the latest request whose reading was applied. */
  readTurn: number;
}

/** A limit that comes back all at once. It holds what the provider reported, without the requests still unanswered. */
export interface FixedWindow extends Sized {
  shape: 'fixed';
  reported: number;
  openedAt: number;
  wholeAt: number;
}

/** A limit whose way of coming back is unknown. Staying within it over every window is safe for all of them. */
export interface SlidingWindow extends Sized {
  shape: 'sliding';
  /** Oldest first. */
  uses: [until: number, amount: number][];
  used: number;
}

export type Meter = Bucket | FixedWindow | SlidingWindow;

/** Our estimate of a charge may be low, and other users may get there first, until the provider has answered. */
const DOUBT = 0.2;
const BUCKET_RESERVE = 0.02;
const FOREIGN_MEMORY_WINDOWS = 0.25;
const SLOTS_PER_WINDOW = 100;

export function bucketLevel(meter: Bucket, time: number): number {
  return Math.min(meter.limit, meter.level + (Math.max(0, time - meter.at) * meter.limit) / meter.windowMs);
}

/** Brings a bucket up to `now`. */
export function refill(meter: Bucket, now: number): void {
  if (now <= meter.at) return;
  meter.level = bucketLevel(meter, now);
  meter.foreign *= Math.exp((meter.at - now) / (meter.windowMs * FOREIGN_MEMORY_WINDOWS));
  meter.at = now;
}

function bucketReserve(meter: Bucket, unanswered: number): number {
  return Math.min(meter.limit / 2, Math.floor(meter.limit * BUCKET_RESERVE) + meter.foreign + unanswered * DOUBT);
}

/** What may be taken at `time`, if nothing else happens until then. */
export function roomAt(meter: Meter, time: number, unanswered: number): number {
  if (meter.shape === 'bucket') return bucketLevel(meter, time) - bucketReserve(meter, unanswered);
  if (meter.shape === 'fixed') return (time < meter.wholeAt ? meter.reported : meter.limit) - unanswered * (1 + DOUBT);
  let room = meter.limit - meter.used;
  for (const [until, amount] of meter.uses) {
    if (until > time) break;
    room += amount;
  }
  return room;
}

/** The time until `amount` fits. It is infinite when only an answer can make room. */
export function timeUntilRoom(meter: Meter, amount: number, now: number, unanswered: number): number {
  const need = Math.min(amount, meter.limit);
  if (meter.shape === 'bucket') {
    const short = Math.min(meter.limit, need + bucketReserve(meter, unanswered)) - bucketLevel(meter, now);
    return short > 1e-6 ? (short * meter.windowMs) / meter.limit : 0;
  }
  let room = roomAt(meter, now, unanswered);
  if (need <= room) return 0;
  if (meter.shape === 'fixed') return need <= roomAt(meter, Infinity, unanswered) ? meter.wholeAt - now : Infinity;
  for (const [until, used] of meter.uses) {
    if (until > now && need <= (room += used) + 1e-6) return until - now;
  }
  return 0;
}

/** A request reaches the provider a little after we send it, so it leaves the window a little later too. */
function leavesWindowAt(meter: SlidingWindow, sentAt: number): number {
  const slotMs = meter.windowMs / SLOTS_PER_WINDOW;
  return Math.ceil((sentAt + meter.windowMs + Math.min(1000, slotMs * 1.5)) / slotMs) * slotMs;
}

/** Records use that lasts until the time given. */
export function holdUntil(meter: SlidingWindow, amount: number, until: number): void {
  const before = meter.uses.findLastIndex(([other]) => other <= until);
  const use = meter.uses[before];
  if (use?.[0] === until) use[1] += amount;
  else meter.uses.splice(before + 1, 0, [until, amount]);
  meter.used += amount;
}

/** Records use that comes back evenly over the next window. */
export function holdEvenly(meter: SlidingWindow, amount: number, now: number): void {
  const slotMs = meter.windowMs / SLOTS_PER_WINDOW;
  const present = Math.floor(now / slotMs);
  for (let slot = 1; slot <= SLOTS_PER_WINDOW; slot++)
    holdUntil(meter, amount / SLOTS_PER_WINDOW, (present + slot) * slotMs);
}

export function dropExpired(meter: SlidingWindow, now: number): void {
  for (let oldest = meter.uses[0]; oldest && oldest[0] <= now; oldest = meter.uses[0]) {
    meter.used -= oldest[1];
    meter.uses.shift();
  }
}

export function spend(meter: Meter, amount: number, now: number): void {
  if (meter.shape === 'bucket') {
    refill(meter, now);
    meter.level = Math.min(meter.limit, meter.level - amount);
  } else if (meter.shape === 'sliding') {
    dropExpired(meter, now);
    holdUntil(meter, amount, leavesWindowAt(meter, now));
  }
}

/** Corrects the charge of a request sent at `sentAt` by `extra`, which is negative for a refund. */
export function amend(meter: Meter, extra: number, sentAt: number, now: number): void {
  if (meter.shape !== 'sliding' || extra > 0) {
    spend(meter, extra, now);
  } else {
    const until = leavesWindowAt(meter, sentAt);
    const use = meter.uses.findLast(([other]) => other === until);
    if (use) holdUntil(meter, Math.max(extra, -use[1]), until);
  }
}
