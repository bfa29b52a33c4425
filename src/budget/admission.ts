// Whether a request may go now, and the booking of one that does.
import type { Charge } from '../events/events.js';
import type { Failure } from '../events/outcomes.js';
import { addCharge } from './charge.js';
import { holderOf, metersOf, unansweredIn } from './ledger.js';
import type { Claim, Ledger, PoolRules, Ticket } from './ledger.js';
import { roomAt, spend, timeUntilRoom } from './meters.js';

export interface Obstacle {
  /** Infinite when only the answer to another request can clear it. */
  waitMs: number;
  failure: Failure;
  /** No answer or refund is going to shorten the wait. */
  firm?: boolean;
  /** What smaller requests may take meanwhile without making the wait longer. */
  spare?: Charge;
}

const LONG_WINDOW_MS = 3_600_000;
/** A first answer can take minutes, so the probing also widens with time. */
const RAMP_STEP_MS = 2000;
const RAMP_GROWTH = 3;
/** An error shows nothing of the room that is left, so errors widen the probing only this far. */
const MOST_FOR_ERRORS = 7;
const HELD_BACK: Failure = { class: 'rate_limited' };

function rampWait(ledger: Ledger, unanswered: number, now: number): number {
  if (!ledger.ramp || unanswered <= 0) return 0;
  const { from, answers, errors } = ledger.ramp;
  if (answers > 0 && metersOf(ledger).length > 0) return 0;
  const earned = Math.max(answers * RAMP_GROWTH, Math.min(errors?.count ?? 0, MOST_FOR_ERRORS));
  return from + (unanswered - earned) * RAMP_STEP_MS - now;
}

function limitObstacle(
  ledger: Ledger,
  charge: Charge,
  ahead: Charge,
  now: number,
  left?: Charge,
): Obstacle | undefined {
  const unanswered = unansweredIn(ledger);
  const meters = metersOf(ledger);
  let worst: Obstacle | undefined;
  for (const meter of meters) {
    const { kind } = meter;
    const amount = charge[kind] ?? 0;
    // No wait makes room for more than the limit. The provider gets to judge it, and the line moves on.
    if (amount > meter.limit) continue;
    const waitMs = timeUntilRoom(meter, amount * ledger.weight + (ahead[kind] ?? 0), now, unanswered[kind] ?? 0);
    if (waitMs <= (worst?.waitMs ?? 0)) continue;
    const firm = waitMs < Infinity && meter.windowMs >= LONG_WINDOW_MS && !unanswered[kind];
    // It may be another key that has spent a learned quota. This one goes, alone, to find out.
    const doubted = firm && left && (left[kind] ?? Infinity) >= amount;
    if (doubted && !Object.values(ledger.configured).includes(meter)) continue;
    worst = { waitMs, firm, failure: { class: firm ? 'quota_exhausted' : 'rate_limited', limit: kind } };
  }
  if (!worst || worst.waitMs === Infinity) return worst;
  const spare: Charge = (worst.spare = {});
  for (const meter of meters) {
    const { kind } = meter;
    const open = unanswered[kind] ?? 0;
    const later = roomAt(meter, now + worst.waitMs, open) - (charge[kind] ?? 0) * ledger.weight;
    const room = (Math.min(roomAt(meter, now, open), later) - (ahead[kind] ?? 0)) / ledger.weight;
    spare[kind] = Math.min(spare[kind] ?? Infinity, room);
  }
  return worst;
}

/** What keeps a request of the process `id` from going now, if anything does. `left` is what its key was last told. */
export function obstacleTo(
  ledger: Ledger,
  rules: PoolRules,
  id: string,
  claim: Claim,
  now: number,
  left?: Charge,
): Obstacle | undefined {
  const { pause, weight } = ledger;
  if (pause && pause.until > now) return { waitMs: pause.until - now, failure: pause.failure, firm: true };

  const ahead: Charge = {};
  let slots = 0;
  let unanswered = 0;
  for (const other in ledger.holders) {
    const { claim: rival, inFlight, unanswered: open } = ledger.holders[other]!;
    slots += inFlight;
    unanswered += open.requests ?? 0;
    if (other === id || !rival || (rival.rank - claim.rank || rival.since - claim.since) >= 0) continue;
    addCharge(ahead, rival.charge);
    slots += 1;
  }
  if (slots >= Math.max(1, Math.floor((rules.concurrency ?? Infinity) / weight))) {
    return { waitMs: Infinity, failure: { class: 'rate_limited', limit: 'concurrency' } };
  }
  const paceMs = Math.max(
    ledger.gapMs > 0 ? ledger.lastSentAt + ledger.gapMs * weight - now : 0,
    rules.probe ? rampWait(ledger, unanswered, now) : 0,
  );
  if (paceMs > 0) return { waitMs: paceMs, failure: pause?.failure ?? HELD_BACK };
  return limitObstacle(ledger, claim.charge, ahead, now, left);
}

export function book(ledger: Ledger, id: string, asked: Charge, now: number): Ticket {
  const meters = metersOf(ledger);
  const charge = { ...asked };
  // The provider will most likely refuse a request over the limit, and charge nothing for it.
  for (const { kind, limit } of meters) if ((charge[kind] ?? 0) > limit) charge[kind] = 0;
  for (const meter of meters) spend(meter, (charge[meter.kind] ?? 0) * ledger.weight, now);

  const unansweredBefore = unansweredIn(ledger);
  const holder = holderOf(ledger, id);
  holder.inFlight += 1;
  addCharge(holder.unanswered, charge);
  addCharge(ledger.spent, charge, ledger.weight);
  // Time widens the probing only while a first answer is awaited.
  if (!ledger.ramp || (ledger.ramp.answers === 0 && !unansweredBefore.requests)) {
    // Errors count on only for a request that was waiting for the last of them.
    const errors = ledger.ramp?.errors;
    ledger.ramp = { from: now, answers: 0, errors: errors?.lastAt === now ? errors : undefined };
  }
  ledger.lastSentAt = Math.max(ledger.lastSentAt, now);
  const { epoch, spent } = ledger;
  return { epoch, turn: ++ledger.turn, sentAt: now, charge, spentAfter: { ...spent }, unansweredBefore };
}

/** Books a request that was sent some time ago. */
export function bookLate(ledger: Ledger, id: string, charge: Charge, sentAt: number): Ticket {
  const overtaken = ledger.lastSentAt > sentAt;
  return { ...book(ledger, id, charge, sentAt), overtaken };
}

/** A guess at how long a request would wait behind `ahead`, the sum of the requests before it in line. */
export function expectedWait(ledger: Ledger, charge: Charge, ahead: Charge, now: number): number {
  let waitMs = Math.max(0, (ledger.pause?.until ?? 0) - now) + (ahead.requests ?? 0) * ledger.gapMs;
  for (const meter of metersOf(ledger)) {
    const need = ((charge[meter.kind] ?? 0) + (ahead[meter.kind] ?? 0)) * ledger.weight;
    const beyond = (Math.max(0, need - meter.limit) * meter.windowMs) / meter.limit;
    waitMs = Math.max(waitMs, timeUntilRoom(meter, need, now, 0) + beyond);
  }
  return waitMs;
}
