// What a response, and the end of a request, do to the ledger.
import type { Charge, LimitReading } from '../events/events.js';
import { isLimit, type Failure } from '../events/outcomes.js';
import { backOff, easeOff } from './back-off.js';
import { addCharge } from './charge.js';
import { learn } from './learning.js';
import { holderOf, metersOf, type Ledger, type Ticket } from './ledger.js';
import { amend } from './meters.js';

export interface Settlement {
  /** What the request really cost. A kind that is left out stays as it was reserved. */
  charge?: Charge;
  limits?: LimitReading[];
  failure?: Failure;
}

function applyReadings(ledger: Ledger, ticket: Ticket, { limits = [], failure }: Settlement, now: number): void {
  if (ticket.epoch !== ledger.epoch) return;
  for (const reading of limits) {
    const { kind, limit, resetMs, windowMs } = reading;
    // An error that names a limit says that it is used up, unless the request was too large for it.
    const remaining = reading.remaining ?? (failure?.class === 'rate_limited' ? 0 : limit);
    if (!limit || remaining === undefined || reading.configured) continue;
    const key = resetMs === undefined ? `${kind}/${windowMs}` : kind;
    if (key !== kind && ledger.learned[kind]?.meter.limit === limit) continue;
    // Only a fixed window can place a reading by its time alone.
    if (ticket.overtaken && (ledger.learned[key]?.meter.shape ?? 'fixed') !== 'fixed') continue;
    const sentSince = (ledger.spent[kind] ?? 0) - (ticket.spentAfter[kind] ?? 0);
    const stillToCome = kind === 'output_tokens' ? (ticket.charge[kind] ?? 0) : 0;
    const uncounted = sentSince + (ticket.unansweredBefore[kind] ?? 0) + stillToCome;
    const witness = { ...ticket, sentSince, uncounted, failure };
    ledger.learned[key] = learn(ledger.learned[key], { ...reading, limit, remaining }, witness, now);
  }
}

function noteError({ ramp }: Ledger, ticket: Ticket, failure: Failure, now: number): void {
  const unsent = failure.class === 'error' && failure.status === undefined;
  if (!ramp || ramp.answers > 0 || unsent || isLimit(failure.class)) return;
  ramp.errors = { count: (ramp.errors?.count ?? 0) + 1, lastAt: now };
  // Otherwise a long run of overlapping errors would pass for one slow first answer.
  ramp.from = Math.max(ramp.from, ticket.sentAt);
}

/** The provider has accepted the request, and its headers say what is left. Output is still to come. */
export function recordAnswer(ledger: Ledger, id: string, ticket: Ticket, limits: LimitReading[], now: number): void {
  addCharge(holderOf(ledger, id).unanswered, { ...ticket.charge, output_tokens: 0 }, -1);
  applyReadings(ledger, ticket, { limits }, now);
  easeOff(ledger, ticket);
}

export function recordEnd(
  ledger: Ledger,
  id: string,
  ticket: Ticket,
  answered: boolean,
  settlement: Settlement,
  now: number,
): void {
  const { charge = {}, limits = [], failure } = settlement;
  const holder = holderOf(ledger, id);
  addCharge(holder.unanswered, answered ? { output_tokens: ticket.charge.output_tokens } : ticket.charge, -1);
  for (const meter of metersOf(ledger)) {
    const reserved = ticket.charge[meter.kind] ?? 0;
    const cost = charge[meter.kind] ?? reserved;
    // A fixed window counts a request through the provider's reading. Until one covers this cost, we count it.
    const unread = answered ? meter.kind === 'output_tokens' : limits.length === 0;
    if (meter.shape === 'fixed' && unread) meter.reported -= cost;
    else if (cost !== reserved) amend(meter, (cost - reserved) * ledger.weight, ticket.sentAt, now);
  }
  if (failure?.class === 'quota_exhausted') {
    // It binds one credential and not the pool, which only probes again, so that the next try is not a burst.
    ledger.ramp = { from: now, answers: 0 };
    return;
  }
  if (!answered || failure) applyReadings(ledger, ticket, settlement, now);
  if (failure?.class === 'rate_limited') {
    backOff(ledger, ticket, failure, limits, now);
  } else if (!answered) {
    if (failure) noteError(ledger, ticket, failure, now);
    else easeOff(ledger, ticket);
  }
}
