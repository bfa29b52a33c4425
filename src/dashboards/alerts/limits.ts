import { LIMIT_KINDS, type LimitKind } from '../../events/outcomes.js';
import { limitUse, REQUEST_KINDS, TOKEN_KINDS, trafficWithoutLimit, type LimitUse } from '../measures.js';
import { datadogAtLeast, MINUTE, p95, ratio, total } from '../queries.js';
import { prometheusLabels, select } from '../series.js';
import type { Thresholds } from '../thresholds.js';
import type { Alert, MonitorCondition } from './alert.js';

/** A pool counts as paced when this share of its requests is: one paced process among many protects nothing. */
const PACED_SHARE = 0.9;

/** Datadog cannot take the larger of two queries that may each be absent, so each gets a monitor. */
function monitorsOf(use: LimitUse, threshold: number, factor = ''): MonitorCondition[] {
  return (['charged', 'reported'] as const).map((variant) => ({
    variant,
    over: 'avg(last_5m)',
    query: `${use[variant].datadog}${factor}`,
    threshold,
  }));
}

function limitNear(name: string, what: string, kinds: readonly LimitKind[], thresholds: Thresholds): Alert[] {
  const { limitWarning, limitCritical } = thresholds;
  const use = limitUse(kinds, 'minute');
  const paced = ratio(
    total(
      select('protectionActions', { protectionAction: 'admitted', protectionMode: 'enforce' }),
      ['pool'],
      5 * MINUTE,
    ),
    total(select('attempts'), ['pool'], 5 * MINUTE),
  );
  const common = {
    name,
    describe: (text) =>
      `Pool ${text.label('pool')} is using ${text.share} of its limit on ${text.label('limitKind')} per minute.`,
    // After a gap in the data, all that was counted in the gap lands in one minute. This outlasts it.
    forSeconds: 2 * MINUTE,
  } satisfies Partial<Alert>;
  return [
    {
      ...common,
      severity: 'warning',
      summary: `A pool is near its limit on ${what} per minute.`,
      promql: `${use.promql} >= ${limitWarning}`,
      monitors: monitorsOf(use, limitWarning),
    },
    {
      ...common,
      severity: 'critical',
      summary: `A pool is about to reach its limit on ${what} per minute, and nothing paces it.`,
      promql: `${use.promql} >= ${limitCritical}\nunless on ${prometheusLabels(['pool'])} ${paced.promql} >= ${PACED_SHARE}`,
      monitors: monitorsOf(use, limitCritical, ` * (1 - ${datadogAtLeast(paced.datadog, PACED_SHARE)})`),
    },
  ];
}

function queueWaitLong({ queueWaitSeconds }: Thresholds): Alert {
  // Low priority work is meant to wait.
  const wait = p95(
    select('queueWait', { protectionMode: 'enforce', priority: ['high', 'normal'] }),
    ['pool'],
    5 * MINUTE,
  );
  return {
    name: 'RatewatchQueueWaitLong',
    severity: 'critical',
    summary: 'Calls wait long for the budget of a paced pool.',
    describe: (text) => `One call in 20 waits more than ${text.number} seconds for pool ${text.label('pool')}.`,
    promql: `${wait.promql} > ${queueWaitSeconds}`,
    forSeconds: 5 * MINUTE,
    monitors: [{ over: 'percentile(last_10m)', query: wait.datadog, threshold: queueWaitSeconds, exclusive: true }],
  };
}

function dailyQuotaNear({ dailyQuota }: Thresholds): Alert {
  const use = limitUse(LIMIT_KINDS, 'day');
  return {
    name: 'RatewatchDailyQuotaNear',
    severity: 'warning',
    summary: 'A pool is near its daily quota.',
    describe: (text) =>
      `Pool ${text.label('pool')} has used ${text.share} of its daily quota of ${text.label('limitKind')}.`,
    promql: `${use.promql} >= ${dailyQuota}`,
    forSeconds: MINUTE,
    readsHistory: true,
    monitors: monitorsOf(use, dailyQuota),
  };
}

function limitUnknown(): Alert {
  const traffic = trafficWithoutLimit();
  return {
    name: 'RatewatchLimitUnknown',
    severity: 'info',
    summary: 'A pool has traffic and no known limit, so the limit alerts are blind to it.',
    describe: (text) => `No limit is known for pool ${text.label('pool')}. Set one under "limits" in ratewatch.yaml.`,
    promql: traffic.promql,
    forSeconds: 2 * MINUTE,
    monitors: [{ over: 'min(last_5m)', query: traffic.datadog, threshold: 1 }],
  };
}

export function limitAlerts(thresholds: Thresholds): Alert[] {
  return [
    ...limitNear('RatewatchTokenLimitNear', 'tokens', TOKEN_KINDS, thresholds),
    ...limitNear('RatewatchRequestLimitNear', 'requests', REQUEST_KINDS, thresholds),
    queueWaitLong(thresholds),
    dailyQuotaNear(thresholds),
    limitUnknown(),
  ];
}
