import { counted, duration } from '../format.js';
import { DAY_MS } from '../tally/uses.js';
import type { Offer } from './reserved.js';

/** What a plan rests on. */
interface Basis {
  growth: number;
  spanMs: number;
  calls: number;
  guessedCalls: number;
  pools: number;
  replayed: boolean;
  offer: Offer | undefined;
}

const ENOUGH_MS = 3_600_000;
const ENOUGH_CALLS = 100;

export function warningsOf({ spanMs, calls, offer }: Basis): string[] {
  const covers = `${counted(calls, 'call')} over ${duration(spanMs)}`;
  return [
    (spanMs < ENOUGH_MS || calls < ENOUGH_CALLS) &&
      `The log is too short to size a contract on: ${covers}. Record a busy day, or better a week.`,
    spanMs < DAY_MS && 'The log covers less than a day, so daily figures (~) keep up its mean rate for 24 hours.',
    offer && spanMs < 7 * DAY_MS && 'The log covers less than a week, so the monthly costs and outages are rough.',
  ].filter((text) => typeof text === 'string');
}

export function assumptionsOf({ growth, guessedCalls, pools, replayed, offer }: Basis): string[] {
  return [
    'Each call counts once, when the app made it, and as its provider charged it. Retries are left out.',
    'The log holds all the traffic on these limits. An app that was held up by a limit would have asked for more.',
    guessedCalls > 0 && `The agent's mean size stands in for ${counted(guessedCalls, 'call')} that got no answer.`,
    growth !== 1 && `Growth makes ${growth} calls of each one, at the same moment, so bursts grow in proportion.`,
    replayed && 'In the replay, calls wait in one line with no priority or timeout, and no wait puts off a later call.',
    (replayed || offer) && pools > 1 && 'Each pool is judged alone against the figures given. Pick one with --pool.',
    offer &&
      'The log is scaled to a month of 730 hours. An outage is a minute in which a call was lost to a limit or ' +
        'overload, or in which growth takes the demand past the present token limit.',
    offer && !offer.tpm && 'The reserved capacity carries all of the demand. Give its size with --reserved-tpm.',
  ].filter((text) => typeof text === 'string');
}
