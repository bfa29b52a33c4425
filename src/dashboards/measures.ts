// What both a panel and an alert show, so that the two cannot disagree.
import { LIMIT_KINDS, type LimitKind } from '../events/outcomes.js';
import { aggregate, DAY, gauge, HOUR, MINUTE, perMinute, ratio, rise, total, type Query } from './queries.js';
import { prometheusLabels, prometheusSelector, select, type PrometheusLabel } from './series.js';

export const TOKEN_KINDS = LIMIT_KINDS.filter((kind) => kind !== 'requests');
export const REQUEST_KINDS = ['requests'] as const;
export const POOL_LIMIT = ['pool', 'limitKind'] as const;
/** The runs that say something about an agent. */
export const FINISHED_RUNS = { scopeResult: ['ok', 'null', 'error'] };

type LimitWindow = 'minute' | 'day';

/** Every process reports the same limit, so it is never summed. */
export function limitSize(limitKind: readonly LimitKind[], limitWindow: LimitWindow): Query {
  return gauge('max', select('limitSize', { limitKind, limitWindow }), POOL_LIMIT);
}

/** Keeps the series whose pool had a request of late. */
function whileBusy(promql: string, on: readonly PrometheusLabel[], seconds: number): string {
  const requests = aggregate('sum', on, rise(prometheusSelector(select('attempts')), seconds));
  return `${promql}\nand on ${prometheusLabels(on)} ${requests} > 0`;
}

export interface LimitUse {
  /** The larger of the two shares. */
  promql: string;
  /** What the fleet was charged. Providers refill continuously, so only this shows a steady load. */
  charged: Query;
  /** What the provider says is gone. Only this shows clients that we do not watch. */
  reported: Query;
}

/** The share of each pool's limits that is in use. */
export function limitUse(limitKind: readonly LimitKind[], limitWindow: LimitWindow): LimitUse {
  const spent = select('limitCharged', { limitKind });
  const size = limitSize(limitKind, limitWindow);
  const isDaily = limitWindow === 'day';
  const charged = ratio(isDaily ? total(spent, POOL_LIMIT, DAY) : perMinute(spent, POOL_LIMIT), size);

  const remaining = select('limitRemaining', { limitKind, limitWindow });
  const ownSize = prometheusSelector(select('limitSize', { limitKind, limitWindow }));
  const idleAfter = (isDaily ? 10 : 2) * MINUTE;
  // A process that is idle, or has ended, goes on showing its last reading.
  const readings = whileBusy(
    `1 - ${prometheusSelector(remaining)} / (${ownSize} > 0)`,
    ['service', 'instance', 'pool'],
    idleAfter,
  );
  const reported = {
    promql: aggregate('max', POOL_LIMIT, readings),
    datadog: `(1 - ${gauge('min', remaining, POOL_LIMIT).datadog} / ${size.datadog})`,
  };

  // The readings keep their instance label, so `or` drops neither side.
  const larger = aggregate('max', POOL_LIMIT, `${charged.promql}\nor (${readings})`);
  return { promql: isDaily ? `(${whileBusy(larger, ['pool'], idleAfter)})` : larger, charged, reported };
}

/** Answered requests to pools with no known limit. A request that failed may never have seen the headers. */
export function trafficWithoutLimit(): Query {
  const answered = total(select('attempts', { attemptOutcome: 'ok' }), ['pool'], 10 * MINUTE);
  const known = gauge('max', select('limitSize'), ['pool']);
  // The limit's series ends with its process, while the requests stay in the window.
  const knownOfLate = aggregate('max', ['pool'], `last_over_time(${prometheusSelector(select('limitSize'))}[1h])`);
  return {
    promql: `(${answered.promql} > 0\nunless ${knownOfLate})`,
    datadog: `${answered.datadog} * (1 - clamp_max(default_zero(moving_rollup(${known.datadog}, ${HOUR}, 'max')), 1))`,
  };
}
