import { SAFE_SHARE } from '../findings.js';
import { count, counted, dollars, duration, percent } from '../format.js';
import type { Need, Plan, PoolPlan } from '../plan/plan.js';
import { MAX_WAITING } from '../plan/replay.js';
import type { Verdict } from '../plan/reserved.js';
import { blocks, type Screen } from './screen.js';
import { gapsOf, limitName, periodOf } from './tables.js';

const hours = (value: number) => `${Number(value.toFixed(1))} h`;

function needRow(need: Need): string[] {
  const { peak, needed, current, extrapolated } = need;
  const about = extrapolated ? '~' : '';
  const verdict = current === undefined ? '' : current >= needed ? 'enough' : `raise by ${count(needed - current)}`;
  return [limitName(need), about + count(peak), about + count(needed), current ? count(current) : 'unknown', verdict];
}

function replayText(replay: NonNullable<PoolPlan['replay']>): string {
  const { rpm, tpm, refill, delayedShare, p50WaitMs, p95WaitMs, maxWaitMs, tooLarge, turnedAway } = replay;
  const limits = [rpm && `${count(rpm)} RPM`, tpm && `${count(tpm)} TPM`].filter(Boolean).join(' and ');
  const waits = `p50 ${duration(p50WaitMs)}, p95 ${duration(p95WaitMs)}, longest ${duration(maxWaitMs)}`;
  return [
    `Under ${limits} (${refill === 'continuous' ? 'refilled continuously' : 'counted over any minute'}),`,
    delayedShare > 0 ? `${percent(delayedShare)} of calls wait: ${waits}.` : 'no call waits.',
    tooLarge > 0 && `${counted(tooLarge, 'call')} would never fit, being larger than the whole limit.`,
    turnedAway > 0 && `${counted(turnedAway, 'call')} would find ${count(MAX_WAITING)} waiting, and are left out.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function verdictText({ priceUsd, tokenSavingUsd, outageSavingUsd, pays, breakEvenHours, ...rest }: Verdict): string {
  const answer = pays === undefined ? 'may not pay' : pays ? 'pays' : 'does not pay';
  const tokens = tokenSavingUsd === undefined ? 'an unknown sum (give --price)' : dollars(tokenSavingUsd);
  return [
    `Reserved capacity at ${dollars(priceUsd)} a month ${answer}.`,
    `It would carry ${percent(rest.coveredShare)} of the tokens, which cost ${tokens} on demand,`,
    `and avoid ${hours(rest.avoidedOutageHours)} of ${hours(rest.outageHours)} of outage, worth ${dollars(outageSavingUsd)}.`,
    breakEvenHours && `It breaks even at ${hours(breakEvenHours)} of avoided outage a month.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function poolText({ pool, calls, needs, replay, reserved }: PoolPlan, screen: Screen): string {
  const heads = ['Limit', '>Peak', '>Needed', '>Now', ''];
  const table = screen.table({ title: `${pool}, ${counted(calls, 'call')}`, heads, rows: needs.map(needRow) });
  const remarks = [replay && replayText(replay), reserved && verdictText(reserved)].filter(
    (text) => text !== undefined,
  );
  return [table, ...remarks.map((text) => `  ${screen.wrap(text, 2)}`)].join('\n\n');
}

export function planText(plan: Plan, screen: Screen): string {
  const load = plan.growth === 1 ? 'the demand' : `${plan.growth} times the demand`;
  const title = `Limits that keep the peak under ${percent(SAFE_SHARE)}, for ${load} of ${periodOf(plan)}`;
  return blocks(
    screen.wrap(title, 0, 'bold'),
    plan.warnings.map((text) => screen.labelled('warning', 'yellow', text)).join('\n'),
    ...plan.pools.map((pool) => poolText(pool, screen)),
    [screen.paint('bold', 'Assumptions'), ...plan.assumptions.map((text) => `  - ${screen.wrap(text, 4)}`)].join('\n'),
    gapsOf(plan.log).join('\n'),
  );
}
