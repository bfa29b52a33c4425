import { FAILURE_CLASSES } from '../../events/outcomes.js';
import { gauge, MINUTE, p95, share, total } from '../queries.js';
import { filtered, type Label, type Series } from '../series.js';
import { LAST_30_DAYS, USE } from './limits.js';
import { OVERVIEW } from './overview.js';
import { plot, type Panel, type Section } from './panel.js';

function overTime(title: string, description: string, series: Series, by: readonly Label[]): Panel {
  const unit = series.metric.unit === 's' ? 'seconds' : 'count';
  return { title, description, view: 'bars', unit, plots: [plot(by, () => total(series, by, '$__interval'))] };
}

function level(title: string, description: string, operator: 'sum' | 'max', series: Series, by: Label[]): Panel {
  const unit = series.metric.unit === 's' ? 'seconds' : 'count';
  return { title, description, view: 'lines', unit, plots: [plot(by, () => gauge(operator, series, by))] };
}

function latency(title: string, description: string, series: Series, by: readonly Label[]): Panel {
  return { title, description, view: 'lines', unit: 'seconds', plots: [plot(by, () => p95(series, by, 5 * MINUTE))] };
}

const FAILURES: Section = {
  title: 'Retries and failures',
  panels: [
    overTime('Retries by agent', 'Requests after the first of a call, whoever made them.', filtered('retries'), [
      'agent',
    ]),
    overTime('Time lost to retries', 'From the start of a call to its last attempt.', filtered('retryTime'), ['agent']),
    overTime(
      'Failed requests',
      'Requests that failed, whether or not a retry made up for it.',
      filtered('attempts', { attemptOutcome: FAILURE_CLASSES }),
      ['attemptOutcome', 'pool'],
    ),
    overTime('Anomalies over time', 'When each kind was found.', filtered('anomalies'), ['anomalyKind']),
    level('Calls in flight, by agent', 'Calls that have begun and not ended.', 'sum', filtered('callsActive'), [
      'agent',
    ]),
    latency('Call p95', 'Over 5 minutes, with retries and the whole body.', filtered('callDuration'), ['model']),
  ],
};

const PIPELINES: Section = {
  title: 'Pipelines',
  panels: [
    latency('Pipeline p95', 'Of the runs that ended in 5 minutes.', filtered('pipelineDuration'), ['pipeline']),
    level(
      'Oldest open run',
      'A stuck run never gets into the p95, but climbs here.',
      'max',
      filtered('pipelineOldest'),
      ['pipeline'],
    ),
    level('Dead letters waiting', 'Failed durable runs. See "ratewatch dlq".', 'max', filtered('deadLetters'), [
      'pipeline',
      'store',
    ]),
  ],
};

const PROTECTION: Section = {
  title: 'Protection',
  panels: [
    {
      ...latency(
        'Queue wait p95',
        'The wait for budget, over 5 minutes. In shadow mode, what it would have been.',
        filtered('queueWait'),
        ['pool', 'priority', 'protectionMode'],
      ),
      marks: ['queueWaitSeconds'],
    },
    overTime('Fallbacks', 'Moves to another model or function.', filtered('fallbacks'), [
      'fallbackFrom',
      'fallbackTo',
      'protectionMode',
    ]),
    {
      title: 'Cache hit rate',
      description: 'The share of calls to a cached function, over 5 minutes, that did not run it.',
      view: 'lines',
      unit: 'share',
      plots: [
        plot(['cacheName'], (by) =>
          share(
            total(
              filtered('cacheLookups', { cacheResult: ['hit', 'semantic_hit', 'stale_hit', 'shared'] }),
              by,
              5 * MINUTE,
            ),
            total(filtered('cacheLookups'), by, 5 * MINUTE),
          ),
        ),
      ],
    },
  ],
};

/** The content of both dashboards. */
export const SECTIONS = [OVERVIEW, USE, FAILURES, PIPELINES, PROTECTION, LAST_30_DAYS];

export const TITLE = 'ratewatch';
export const DESCRIPTION = 'LLM calls against their rate limits, and the failures that throw nothing.';
