// One round of admissions. It changes the ledger alone, so that it can be run again on a fresher one.
import type { Charge } from '../events/events.js';
import { book, obstacleTo, type Obstacle } from './admission.js';
import { addCharge, fitsWithin } from './charge.js';
import { holderOf, type Ledger, type PoolRules, type Ticket } from './ledger.js';
import type { Line, Queued } from './line.js';

export interface Candidate<Self> extends Queued<Self> {
  deadline: number;
  /** What its credential was last told is left. */
  quotaLeft(): Charge | undefined;
}

export interface Round<T> {
  admitted: [T, Ticket][];
  refused: [T, Obstacle][];
  /** What the head of the line is waiting for. */
  obstacle?: Obstacle;
  streak: number;
}

/** How far down the line to look for requests that fit in what the head cannot use. */
const BACKFILL_DEPTH = 64;

/** `now` is on the ledger's clock, which is `skewMs` ahead of the line's. */
export function playRound<T extends Candidate<T>>(
  ledger: Ledger,
  rules: PoolRules,
  id: string,
  line: Line<T>,
  now: number,
  skewMs: number,
): Round<T> {
  const round: Round<T> = { admitted: [], refused: [], streak: 0 };
  const cursor = line.cursor();
  const holder = holderOf(ledger, id);
  const lastClaim = holder.claim;
  holder.claim = undefined;

  for (let turn = cursor.peek(now - skewMs); turn; turn = cursor.peek(now - skewMs)) {
    const { entry } = turn;
    const claim = { rank: turn.aged ? 0 : entry.rank, since: entry.since + skewMs, charge: entry.charge };
    const obstacle = obstacleTo(ledger, rules, id, claim, now, entry.quotaLeft());
    if (!obstacle) {
      round.admitted.push([entry, book(ledger, id, entry.charge, now)]);
    } else if (isHopeless(obstacle, entry.deadline + skewMs - now)) {
      round.refused.push([entry, obstacle]);
    } else {
      round.obstacle = obstacle;
      // The skew wavers, and a claim that only seems new would cost a write to the shared ledger.
      const same = lastClaim?.rank === claim.rank && Math.abs(lastClaim.since - claim.since) < 50;
      holder.claim = same ? { ...claim, since: lastClaim.since } : claim;
      break;
    }
    cursor.pass(turn);
  }
  round.streak = cursor.streak;

  const spare = round.obstacle?.spare;
  if (!spare || !holder.claim) return round;
  for (const entry of cursor.upcoming(BACKFILL_DEPTH)) {
    if (!fitsWithin(entry.charge, spare)) continue;
    if (obstacleTo(ledger, rules, id, { ...holder.claim, charge: entry.charge }, now)) continue;
    round.admitted.push([entry, book(ledger, id, entry.charge, now)]);
    for (const [kind, amount] of Object.entries(entry.charge)) {
      if (kind in spare) addCharge(spare, { [kind]: amount }, -1);
    }
  }
  return round;
}

/** Nobody is kept waiting for a time that will surely pass their own bound. */
export function isHopeless({ firm, waitMs }: Obstacle, patienceMs: number): boolean {
  return firm === true && waitMs > patienceMs;
}
