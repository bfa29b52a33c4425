import { datadogAtLeast, gauge, MINUTE, total } from '../queries.js';
import { select, type Label, type Series } from '../series.js';
import type { Thresholds } from '../thresholds.js';
import type { Alert } from './alert.js';

function deadLetters(): Alert {
  // Every process on a store reports the same queue.
  const waiting = gauge('max', select('deadLetters'), ['store', 'pipeline']);
  return {
    name: 'RatewatchDeadLetters',
    severity: 'warning',
    summary: 'Failed runs are waiting in the dead letter queue.',
    describe: (text) =>
      `Dead letters of ${text.label('pipeline')} in store ${text.label('store')}: ${text.number}. See "ratewatch dlq".`,
    promql: `${waiting.promql} > 0`,
    forSeconds: 0,
    monitors: [{ over: 'max(last_5m)', query: waiting.datadog, threshold: 1 }],
  };
}

function anyOccurrence(series: Series, by: readonly Label[]): Pick<Alert, 'promql' | 'forSeconds' | 'monitors'> {
  return {
    promql: `${total(series, by, 10 * MINUTE).promql} > 0`,
    forSeconds: 0,
    monitors: [{ over: 'sum(last_10m)', query: total(series, by, '$__interval').datadog, threshold: 1 }],
  };
}

function silentFailures({ failureShare, failureMinCount }: Thresholds): Alert[] {
  const name = 'RatewatchSilentFailure';
  const errors = select('anomalies', { anomalySeverity: 'error' });
  const failures = total(errors, ['service'], 5 * MINUTE);
  const calls = total(select('calls'), ['service'], 5 * MINUTE);
  return [
    {
      name,
      severity: 'warning',
      summary: 'Something failed that may have thrown no error.',
      describe: (text) =>
        `${text.label('anomalyKind')} in agent ${text.label('agent')} of ${text.label('service')}: ${text.number} in 10 minutes.`,
      ...anyOccurrence(errors, ['service', 'agent', 'anomalyKind']),
    },
    {
      name,
      severity: 'critical',
      cause: 'quota',
      summary: 'A quota is exhausted, and retries will not help.',
      describe: (text) => `Pool ${text.label('pool')} has hit a daily, spend or credit limit.`,
      ...anyOccurrence(select('anomalies', { anomalyKind: 'quota_exhausted' }), ['pool']),
    },
    {
      name,
      severity: 'critical',
      cause: 'share',
      summary: 'Calls keep failing silently.',
      describe: (text) => `Silent failures in ${text.label('service')} amount to ${text.share} of its calls.`,
      // Pipelines can be stuck while no call ends at all.
      promql: `(${failures.promql} >= ${failureMinCount})\n/ (${calls.promql} > 0 or ${failures.promql}) > ${failureShare}`,
      forSeconds: 5 * MINUTE,
      monitors: [
        {
          over: 'min(last_5m)',
          query: `${failures.datadog} / clamp_min(${calls.datadog}, 1) * ${datadogAtLeast(failures.datadog, failureMinCount)}`,
          threshold: failureShare,
          exclusive: true,
        },
      ],
    },
  ];
}

export function failureAlerts(thresholds: Thresholds): Alert[] {
  return [deadLetters(), ...silentFailures(thresholds)];
}
