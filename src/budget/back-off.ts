// How a pool slows down after a 429, and speeds up again.
//
// A limit that we are just over and a provider that refuses at random give the same share of 429s. Only going faster
// tells them apart, so now and then a trial does: a limit then refuses most requests, and chance no more than before.
import type { LimitReading } from '../events/events.js';
import type { Failure } from '../events/outcomes.js';
import { unansweredIn, type Ledger, type Ticket } from './ledger.js';

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;
const FIRST_GAP_MS = 25;
const LONGEST_GAP_MS = 10_000;
const GAP_EASING = 0.99;
const LASTING_STRIKES = 3;

const TRIAL_SPEED_UP = 8;
/** A trial lasts while no more than this share is refused, with some slack for a run of bad luck. */
const CHANCE_SHARE = 0.35;
const FIRST_SLACK = 2;
const MOST_SLACK = 6;
/** A trial that outlives this many 429s has shown that the provider refuses at random. */
const CONVINCING_REFUSALS = 20;
/** After this many requests with no 429, it no longer does. */
const QUIET_TURNS = 100;
const REST_GROWTH = 4;
const LONGEST_REST = 64;
const RUNAWAY_GROWTH = 3;

export function backOff(ledger: Ledger, ticket: Ticket, failure: Failure, limits: LimitReading[], now: number): void {
  const askedMs = failure.retryAfterMs;
  const explained = limits.some(({ kind, remaining = 0, configured }) => {
    return !configured && remaining < (ticket.charge[kind] ?? 0);
  });
  const byChance = !explained && trialAbsorbs(ledger, askedMs ?? 0);
  if (byChance && askedMs === undefined) return;

  const last = ledger.pause;
  // Requests that were already out when the pool was paused meet the same limit, and do not make matters worse.
  const fresh = !last || ticket.sentAt > last.from;
  const strikes = (last?.strikes ?? 0) + (fresh ? 1 : 0);
  const waitMs = askedMs ?? Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** (strikes - 1));
  const prolongs = !last || last.until < now + waitMs;
  if (prolongs) ledger.pause = { from: fresh ? now : last.from, until: now + waitMs, strikes, failure };
  // A window that opens all at once would pass a trial, and is known by its long refusals.
  const lasting = waitMs >= FIRST_PAUSE_MS * 2 ** LASTING_STRIKES;
  if (explained || (byChance && !lasting)) return;

  if (ledger.chanceTrial) {
    ledger.gapMs = ledger.chanceTrial.gapMs;
    ledger.chanceTrial = undefined;
  } else {
    if (!fresh || !prolongs) return;
    widenGap(ledger, strikes, waitMs);
    if (last && !lasting && beginTrial(ledger, askedMs ?? 0)) {
      // A limit would recover during a pause, and so pass the trial.
      if (askedMs === undefined) ledger.pause = last;
      return;
    }
  }
  if (lasting) ledger.trialRest = { left: LONGEST_REST, next: LONGEST_REST, gapMs: ledger.gapMs };
  ledger.ramp = { from: now + waitMs, answers: 0 };
}

/** The provider has accepted a request. */
export function easeOff(ledger: Ledger, ticket: Ticket): void {
  const { pause, chanceTrial: trial } = ledger;
  if (pause && ticket.sentAt <= pause.from && !trial) return;
  if (ledger.ramp) ledger.ramp.answers += 1;
  if (!pause) return;
  pause.strikes = 0;
  if (trial && ticket.turn - trial.turn > QUIET_TURNS) ledger.chanceTrial = undefined;
  ledger.gapMs = ledger.gapMs < 1 ? 0 : ledger.gapMs * GAP_EASING;
}

/**
 * A lone 429 after many answers shows that we are barely too fast, if at all. So its wait is spread over those answers,
 * and only a limit that lasts doubles the gap.
 */
function widenGap(ledger: Ledger, strikes: number, waitMs: number): void {
  const { gapMs, ramp } = ledger;
  const spread = Math.min(gapMs, Math.max(waitMs, gapMs) / ((ramp?.answers ?? 0) + 1));
  const extraMs = strikes === 1 ? spread : strikes === LASTING_STRIKES ? gapMs : 0;
  ledger.gapMs = Math.min(LONGEST_GAP_MS, Math.max(FIRST_GAP_MS, gapMs + extraMs));
}

/** Says whether one was due. Each costs a few 429s under a real limit, so they come ever more rarely. */
function beginTrial(ledger: Ledger, pauseMs: number): boolean {
  const { gapMs, turn } = ledger;
  // Under a limit the gap settles. One that keeps growing is a sign of chance, whatever the last trial showed.
  if (ledger.trialRest && gapMs >= ledger.trialRest.gapMs * RUNAWAY_GROWTH) ledger.trialRest = undefined;
  const rest = (ledger.trialRest ??= { left: 0, next: 1, gapMs });
  if (rest.left > 0) {
    rest.left -= 1;
    return false;
  }
  // Between pauses that are much longer than the gap, a trial would be no faster.
  if (gapMs < pauseMs / 2) return false;
  ledger.trialRest = { left: rest.next, next: Math.min(LONGEST_REST, rest.next * REST_GROWTH), gapMs };
  ledger.chanceTrial = { gapMs, turn, slack: FIRST_SLACK, refusals: 0 };
  ledger.gapMs /= TRIAL_SPEED_UP;
  return true;
}

/** Counts a 429 against the trial, if one is under way, and says whether chance can still explain it. */
function trialAbsorbs(ledger: Ledger, pauseMs: number): boolean {
  const trial = ledger.chanceTrial;
  if (!trial) return false;
  // Requests count as they are sent, since refusals come back much sooner than answers.
  const earned = CHANCE_SHARE * (ledger.turn - trial.turn);
  const most = MOST_SLACK + CHANCE_SHARE * (unansweredIn(ledger).requests ?? 0);
  // What a limit gives back during a pause proves nothing.
  const unearned = (CHANCE_SHARE * pauseMs) / trial.gapMs;
  trial.slack = Math.min(most, trial.slack + earned) - 1 - unearned;
  trial.turn = ledger.turn;
  if (trial.slack < 0) return false;
  if (++trial.refusals === CONVINCING_REFUSALS) ledger.trialRest = undefined;
  return true;
}
