// What a response, and the end of a request, do to the ledger.
import type { Charge, LimitReading } from '../events/events.js';
import { isLimit, type Failure } from '../events/outcomes.js';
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

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;
const FIRST_GAP_MS = 25;
const LONGEST_GAP_MS = 10_000;
const GAP_EASING = 0.99;
const LASTING_STRIKES = 3;
const TRIAL_SPEED_UP = 8;
const LONGEST_TRIAL_REST = 32;

function applyReadings(ledger: Ledger, ticket: Ticket, { limits = [], failure }: Settlement, now: number): void {
  if (ticket.epoch !== ledger.epoch) return;
  for (const reading of limits) {
    const { kind, limit, resetMs, windowMs } = reading;
    // An error that names a limit says that it is used up, unless the request was too large for it.
    const remaining = reading.remaining ?? (failure?.class === 'rate_limited' ? 0 : limit);
    if (!limit || remaining === undefined || reading.configured) continue;
    const key = resetMs === undefined ? `${kind}/${windowMs}` : kind;
    if (key !== kind && ledger.learned[kind]?.meter.limit === limit) continue;
    const sentSince = (ledger.spent[kind] ?? 0) - (ticket.spentAfter[kind] ?? 0);
    const stillToCome = kind === 'output_tokens' ? (ticket.charge[kind] ?? 0) : 0;
    const uncounted = sentSince + (ticket.unansweredBefore[kind] ?? 0) + stillToCome;
    const witness = { ...ticket, sentSince, uncounted, retryAfterMs: failure?.retryAfterMs };
    ledger.learned[key] = learn(ledger.learned[key], { ...reading, limit, remaining }, witness, now);
  }
}

function pauseFor(ledger: Ledger, ticket: Ticket, failure: Failure, limits: LimitReading[], now: number): void {
  const last = ledger.pause;
  // Requests that were already out when the pool was paused meet the same limit, and do not make matters worse.
  const fresh = !last || ticket.sentAt > last.from;
  const strikes = (last?.strikes ?? 0) + (fresh ? 1 : 0);
  const waitMs = failure.retryAfterMs ?? Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** (strikes - 1));
  if (last && last.until >= now + waitMs) return;
  ledger.pause = { from: fresh ? now : last.from, until: now + waitMs, strikes, failure };

  const explained = limits.some(({ kind, remaining = 0, configured }) => {
    return !configured && remaining < (ticket.charge[kind] ?? 0);
  });
  if (!fresh || explained) return;
  if (ledger.trial) {
    const left = ledger.trialRest?.next ?? 0;
    ledger.gapMs = ledger.trial.gapMs;
    ledger.trial = undefined;
    ledger.trialRest = { left, next: Math.min(LONGEST_TRIAL_REST, left + 1) };
  } else {
    widenGap(ledger, strikes, waitMs);
    considerTrial(ledger, strikes, waitMs);
  }
  ledger.ramp = { from: now + waitMs, answers: 0 };
}

/**
 * A lone 429 after many answers shows that we are barely too fast, if at all: some providers refuse a few requests at
 * any pace. So its wait is spread over those answers, and only a limit that lasts doubles the gap.
 */
function widenGap(ledger: Ledger, strikes: number, waitMs: number): void {
  const { gapMs, ramp } = ledger;
  const spread = Math.min(gapMs, Math.max(waitMs, gapMs) / ((ramp?.answers ?? 0) + 1));
  const extraMs = strikes === 1 ? spread : strikes === LASTING_STRIKES ? gapMs : 0;
  ledger.gapMs = Math.min(LONGEST_GAP_MS, Math.max(FIRST_GAP_MS, gapMs + extraMs));
}

/**
 * A very low limit and a provider that refuses at random give the same share of 429s, and only going faster tells them
 * apart: a limit that has just been met refuses again as soon as what came back during the pause is used.
 */
function considerTrial(ledger: Ledger, strikes: number, waitMs: number): void {
  const { gapMs, trialRest } = ledger;
  // A window that opens all at once would pass a trial, and is known by its long refusals.
  if (strikes > LASTING_STRIKES || waitMs > FIRST_PAUSE_MS * 2 ** LASTING_STRIKES) {
    ledger.trialRest = { left: LONGEST_TRIAL_REST, next: LONGEST_TRIAL_REST };
  } else if (trialRest?.left) {
    trialRest.left -= 1;
  } else if (gapMs >= waitMs / 3) {
    ledger.trial = { gapMs, answers: 2 + Math.ceil((1.25 * waitMs) / gapMs) };
    ledger.gapMs /= TRIAL_SPEED_UP;
  }
}

function easeOff(ledger: Ledger, ticket: Ticket): void {
  const { pause } = ledger;
  if (pause && ticket.sentAt <= pause.from) return;
  if (ledger.ramp) ledger.ramp.answers += 1;
  if (!pause) return;
  pause.strikes = 0;
  if (ledger.trial && --ledger.trial.answers === 0) ledger.trial = ledger.trialRest = undefined;
  ledger.gapMs = ledger.gapMs < 1 ? 0 : ledger.gapMs * GAP_EASING;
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
    pauseFor(ledger, ticket, failure, limits, now);
  } else if (!answered) {
    if (failure) noteError(ledger, ticket, failure, now);
    else easeOff(ledger, ticket);
  }
}
