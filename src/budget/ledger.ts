// A ledger is all that is known of one pool's quota. It is plain data, so that processes can share it.
import type { Charge } from '../events/events.js';
import type { Failure, LimitKind } from '../events/outcomes.js';
import { addCharge } from './charge.js';
import type { LearnedLimit } from './learning.js';
import type { Meter } from './meters.js';

export interface Limit {
  kind: LimitKind;
  windowMs: number;
  limit: number;
  /** The limit is known to come back continuously. Otherwise no stretch of one window may hold more than the limit. */
  refills?: boolean;
}

export interface PoolRules {
  limits?: Limit[];
  concurrency?: number;
  /** Start with one request and widen as answers come, until a response tells the limits. */
  probe?: boolean;
}

/** The request at the head of a process's line. Other processes leave room for it if it outranks theirs. */
export interface Claim {
  rank: number;
  since: number;
  charge: Charge;
}

/** What one process has under way. */
export interface Holder {
  inFlight: number;
  unanswered: Charge;
  claim?: Claim;
  /** In a shared ledger: when to take the process for dead. */
  expiresAt?: number;
}

export interface Ledger {
  /** Tickets from another epoch cannot be compared with `turn` and `spent`. */
  epoch: string;
  /** How many times each charge counts: the number of processes, while each must keep to its share unseen. */
  weight: number;
  turn: number;
  spent: Charge;
  configured: Record<string, Meter>;
  learned: Record<string, LearnedLimit>;
  holders: Record<string, Holder>;
  pause?: { from: number; until: number; strikes: number; failure: Failure };
  /** Answers since the probing began, and the errors of the present burst that were no limit. */
  ramp?: { from: number; answers: number; errors?: { count: number; lastAt: number } };
  /** The least time between requests, after 429s that no known limit explains. */
  gapMs: number;
  /** While 429s are put down to chance: the gap to go back to, and how many more may be (`slack`) as of `turn`. */
  chanceTrial?: { gapMs: number; slack: number; turn: number; refusals: number };
  /** The 429s to sit out before the next trial and before the one after it, and the gap when that was decided. */
  trialRest?: { left: number; next: number; gapMs: number };
  lastSentAt: number;
}

/** One admitted request. */
export interface Ticket {
  epoch: string;
  turn: number;
  sentAt: number;
  charge: Charge;
  spentAfter: Charge;
  unansweredBefore: Charge;
  /** It was booked after requests that were sent later, so `turn` and `spentAfter` do not give its place. */
  overtaken?: boolean;
}

/** A limit may have been raised, or used up by others, since we last heard of it. */
const LEARNED_FOR_MS = 3_600_000;
const GAP_KEPT_IDLE_MS = 300_000;

export function newLedger(epoch = ''): Ledger {
  return { epoch, weight: 1, turn: 0, spent: {}, configured: {}, learned: {}, holders: {}, gapMs: 0, lastSentAt: 0 };
}

/** Brings the ledger in line with the rules, keeping the use of limits that stay, and forgets what is stale. */
export function applyRules(ledger: Ledger, rules: PoolRules, now: number): void {
  for (const [key, { readAt }] of Object.entries(ledger.learned)) {
    if (now - readAt <= LEARNED_FOR_MS) continue;
    delete ledger.learned[key];
    ledger.ramp = undefined;
  }
  if (now - ledger.lastSentAt > GAP_KEPT_IDLE_MS) {
    ledger.gapMs = 0;
    ledger.chanceTrial = ledger.trialRest = undefined;
  }
  const configured: Ledger['configured'] = {};
  for (const { kind, windowMs, limit, refills } of rules.limits ?? []) {
    // The provider's own account of the same limit is the better one.
    if (ledger.learned[kind]?.meter.limit === limit) continue;
    const key = `${kind}/${windowMs}`;
    const meter = (configured[key] =
      ledger.configured[key] ??
      (refills
        ? { shape: 'bucket', kind, windowMs, limit, level: limit, at: now, foreign: 0, readTurn: 0 }
        : { shape: 'sliding', kind, windowMs, limit, uses: [], used: 0 }));
    meter.limit = limit;
  }
  ledger.configured = configured;
}

export function metersOf(ledger: Ledger): Meter[] {
  const meters = Object.values(ledger.configured);
  for (const key in ledger.learned) meters.push(ledger.learned[key]!.meter);
  return meters;
}

export function holderOf(ledger: Ledger, id: string): Holder {
  return (ledger.holders[id] ??= { inFlight: 0, unanswered: {} });
}

/** What all processes have sent that no response accounts for yet. */
export function unansweredIn(ledger: Ledger): Charge {
  const total: Charge = {};
  for (const id in ledger.holders) addCharge(total, ledger.holders[id]!.unanswered, ledger.weight);
  return total;
}
