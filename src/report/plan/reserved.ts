import { sum } from '../collections.js';
import { MINUTE_MS } from '../tally/uses.js';
import type { Demand } from './demand.js';

const MONTH_MS = 730 * 3_600_000;

export interface Offer {
  /** Dollars a month. */
  price: number;
  /** The capacity that it buys. Without it, enough for all of the demand. */
  tpm?: number;
  /** Dollars that an hour of outage costs. */
  outageCost: number;
}

/** Hours and dollars are for a month. */
export interface Verdict {
  priceUsd: number;
  /** The part of the tokens that the reserved capacity would carry. */
  coveredShare: number;
  /** What those tokens cost on demand. Absent if a model has no price. */
  tokenSavingUsd?: number;
  outageHours: number;
  avoidedOutageHours: number;
  outageSavingUsd: number;
  /** The avoided outage at which it would just pay. */
  breakEvenHours?: number;
  /** Absent if that turns on an unknown price. */
  pays?: boolean;
}

interface Circumstances {
  growth: number;
  spanMs: number;
  /** Of the recorded calls. */
  costUsd: number | undefined;
}

function tokensByMinute({ uses: { order, at, charges } }: Demand, growth: number): Map<number, number> {
  const minutes = new Map<number, number>();
  for (const row of order) {
    const minute = Math.floor(at[row]! / MINUTE_MS);
    minutes.set(minute, (minutes.get(minute) ?? 0) + charges.tokens[row]! * growth);
  }
  return minutes;
}

/** Whether reserved capacity costs less than the tokens that it carries and the outages that it avoids. */
export function judgeOffer(demand: Demand, offer: Offer, { growth, spanMs, costUsd }: Circumstances): Verdict {
  const { price, tpm = Infinity, outageCost } = offer;
  const toMonth = MONTH_MS / spanMs;
  const minutes = tokensByMinute(demand, growth);
  const total = sum(minutes.values(), (tokens) => tokens);
  const coveredShare = total === 0 ? 1 : sum(minutes.values(), (tokens) => Math.min(tokens, tpm)) / total;

  const limit = demand.limits.find(({ kind, windowMs }) => kind === 'tokens' && windowMs === MINUTE_MS)?.limit;
  const isOver = (tokens: number): boolean => limit !== undefined && tokens > limit;
  const outages = new Set(demand.outageMinutes);
  if (growth > 1) for (const [minute, tokens] of minutes) if (isOver(tokens)) outages.add(minute);
  const avoided = sum(outages, (minute) => {
    const tokens = minutes.get(minute) ?? 0;
    return Number(tokens <= tpm || (isOver(tokens) && !isOver(tokens - tpm)));
  });

  // A log that is shorter than the minutes that it touches cannot be out for longer than it lasts.
  const hours = (outageMinutes: number) => (Math.min(outageMinutes * MINUTE_MS, spanMs) * toMonth) / 3_600_000;
  const tokenSavingUsd = costUsd === undefined ? undefined : costUsd * growth * toMonth * coveredShare;
  const outageSavingUsd = hours(avoided) * outageCost;
  const gap = price - (tokenSavingUsd ?? 0);
  return {
    priceUsd: price,
    coveredShare,
    tokenSavingUsd,
    outageHours: hours(outages.size),
    avoidedOutageHours: hours(avoided),
    outageSavingUsd,
    breakEvenHours: tokenSavingUsd !== undefined && outageCost > 0 ? Math.max(0, gap) / outageCost : undefined,
    pays: outageSavingUsd >= gap || (tokenSavingUsd === undefined ? undefined : false),
  };
}
