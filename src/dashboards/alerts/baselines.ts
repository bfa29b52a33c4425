// Alerts that compare an agent or a pipeline with its own past.
import { FINISHED_RUNS } from '../measures.js';
import { datadogAtLeast, DAY, HOUR, MINUTE, orZero, p95, ratio, total } from '../queries.js';
import { select, type Series } from '../series.js';
import type { Thresholds } from '../thresholds.js';
import type { Alert, Placeholders } from './alert.js';

const AGENT = ['service', 'agent'] as const;
/** A baseline ends this far back, so that it does not hold the spike which it is to show. */
const BASELINE_AGO = 30 * MINUTE;

const agentOf = (text: Placeholders) => `agent ${text.label('agent')} in ${text.label('service')}`;

function retrySpike({ retryDeviations, retryMinRise, retryMinCount }: Thresholds): Alert {
  const retries = total(select('retries'), AGENT, 5 * MINUTE);
  const attempts = total(select('attempts'), AGENT, 5 * MINUTE);
  const now = ratio(retries, attempts).promql;
  // One retry among two requests would swamp the deviation, so quiet stretches are left out.
  const busyShare = `${orZero(retries, attempts).promql} / (${attempts.promql} >= ${retryMinCount})`;
  const past = `(${busyShare})[6h:5m] offset ${BASELINE_AGO / MINUTE}m`;
  const margin = `clamp_min(${retryDeviations} * stddev_over_time(${past}), ${retryMinRise})`;
  const anomalyWindow = 'last_10m';
  const counted = total(select('retries'), AGENT, '$__interval').datadog;
  return {
    name: 'RatewatchRetrySpike',
    severity: 'warning',
    summary: 'An agent retries far more than it usually does.',
    describe: (text) => `${text.share} of the requests of ${agentOf(text)} are retries.`,
    // With no baseline, the right side of `unless` is empty and the floors decide.
    promql: [
      `${now} > ${retryMinRise}`,
      `and ${retries.promql} >= ${retryMinCount}`,
      `unless ${now} <= avg_over_time(${past}) + ${margin}`,
    ].join('\n'),
    forSeconds: 2 * MINUTE,
    readsHistory: true,
    monitors: [
      {
        over: 'avg(last_4h)',
        query: `anomalies(${counted}, 'basic', ${retryDeviations}, direction='above', interval=60, alert_window='${anomalyWindow}', count_default_zero='true')`,
        threshold: 0.5,
        anomalyWindow,
        describe: (text) => `The retries of ${agentOf(text)} are above their usual range.`,
      },
    ],
  };
}

function emptyResponses({ emptyShare, emptyFactor, emptyMinRuns }: Thresholds): Alert {
  function condition(variant: string, empty: Series, all: Series) {
    const runs = total(all, AGENT, 15 * MINUTE);
    const now = ratio(total(empty, AGENT, 15 * MINUTE), runs);
    const pastRuns = total(all, AGENT, DAY, BASELINE_AGO);
    const pastEmpty = total(empty, AGENT, DAY, BASELINE_AGO);
    const past = `clamp_min(default_zero(${pastEmpty.datadog}) / clamp_min(default_zero(${pastRuns.datadog}), 1), 0.0001)`;
    const gates = [datadogAtLeast(runs.datadog, emptyMinRuns), datadogAtLeast(`${now.datadog} / ${past}`, emptyFactor)];
    return {
      promql: [
        `(${now.promql} > ${emptyShare}`,
        `and ${runs.promql} >= ${emptyMinRuns}`,
        `unless ${now.promql} <= ${emptyFactor} * ${ratio(pastEmpty, pastRuns).promql})`,
      ].join('\n'),
      monitor: {
        variant,
        over: 'min(last_5m)',
        query: [now.datadog, ...gates].join(' * '),
        threshold: emptyShare,
        exclusive: true as const,
      },
    };
  }
  const conditions = [
    condition('results', select('agentRuns', { scopeResult: 'null' }), select('agentRuns', FINISHED_RUNS)),
    // The model's own empty answers, which is all there is to go by in an app that names no agents.
    condition('answers', select('calls', { callOutcome: 'empty' }), select('calls')),
  ];
  return {
    name: 'RatewatchEmptyResponses',
    severity: 'warning',
    summary: 'An agent gives far more null or empty results than it usually does.',
    describe: (text) => `${text.share} of the results of ${agentOf(text)} are null or empty.`,
    promql: conditions.map(({ promql }) => promql).join('\nor\n'),
    forSeconds: 2 * MINUTE,
    readsHistory: true,
    monitors: conditions.map(({ monitor }) => monitor),
  };
}

function pipelineSlow({ pipelineFactor, pipelineMinRuns }: Thresholds): Alert {
  const by = ['service', 'pipeline'] as const;
  const durations = select('pipelineDuration');
  const now = p95(durations, by, 30 * MINUTE);
  const past = p95(durations, by, DAY, BASELINE_AGO);
  const runs = total(durations, by, 30 * MINUTE);
  const sinceAnHourAgo = ratio(now, p95(durations, by, 30 * MINUTE, HOUR));
  return {
    name: 'RatewatchPipelineSlow',
    severity: 'warning',
    summary: 'A pipeline takes far longer than it usually does.',
    describe: (text) =>
      `The p95 of pipeline ${text.label('pipeline')} in ${text.label('service')} is ${text.number} times its baseline.`,
    promql: [
      `${ratio(now, past).promql} > ${pipelineFactor}`,
      `and ${runs.promql} >= ${pipelineMinRuns}`,
      `and ${total(durations, by, DAY, BASELINE_AGO).promql} >= ${pipelineMinRuns}`,
    ].join('\n'),
    forSeconds: 5 * MINUTE,
    readsHistory: true,
    monitors: [
      {
        over: 'avg(last_30m)',
        query: `${sinceAnHourAgo.datadog} * ${datadogAtLeast(runs.datadog, pipelineMinRuns)}`,
        threshold: pipelineFactor,
        exclusive: true,
      },
    ],
  };
}

export function baselineAlerts(thresholds: Thresholds): Alert[] {
  return [retrySpike(thresholds), emptyResponses(thresholds), pipelineSlow(thresholds)];
}
