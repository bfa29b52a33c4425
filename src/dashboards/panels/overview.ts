// The first screen: are we near a limit, who is using it, and is anything failing silently?
import { FINISHED_RUNS, trafficWithoutLimit } from '../measures.js';
import { gauge, MINUTE, orZero, share, total, type Query } from '../queries.js';
import { filtered } from '../series.js';
import { fullestLimit, inChosenPools, limitByAgent, limitByPool, REQUESTS, TOKENS } from './limits.js';
import { plot, type Panel, type Section } from './panel.js';

/** Zero while there are calls, so that a dashboard which gets no data does not look healthy. */
function count(title: string, description: string, query: Query): Panel {
  const plots = [plot([], (by) => orZero(query, gauge('sum', filtered('calls'), by)))];
  return { title, description, view: 'number', unit: 'count', plots };
}

const blind = trafficWithoutLimit();
const waiting = gauge('max', filtered('deadLetters'), ['store', 'pipeline']);

export const OVERVIEW: Section = {
  title: 'Now',
  panels: [
    fullestLimit(TOKENS),
    fullestLimit(REQUESTS),
    count(
      'Pools with no known limit',
      'Busy pools that the limit panels and alerts cannot see. Set their limits in ratewatch.yaml.',
      {
        promql: `count(${inChosenPools(blind.promql)})`,
        datadog: `clamp_max(${blind.datadog}, 1)`,
      },
    ),
    count('Calls in flight', 'Calls that have begun and not ended.', gauge('sum', filtered('callsActive'), [])),
    {
      ...count(
        'Silent failures',
        'Anomalies of severity error in the time shown.',
        total(filtered('anomalies', { anomalySeverity: 'error' }), [], '$__range'),
      ),
      marks: 'any',
      reduce: 'sum',
    },
    {
      ...count('Dead letters', 'Failed durable runs that wait to be replayed.', {
        promql: `sum(${waiting.promql})`,
        datadog: waiting.datadog,
      }),
      marks: 'any',
    },
    limitByPool(TOKENS),
    limitByAgent(TOKENS),
    {
      title: 'Anomalies by kind and agent',
      description: 'All anomalies in the time shown. docs/anomalies.md has the remedy for each kind.',
      view: 'ranking',
      unit: 'count',
      reduce: 'sum',
      plots: [
        plot(['anomalyKind', 'agent'], (by) => {
          const found = total(filtered('anomalies'), by, '$__range');
          return { ...found, promql: `${found.promql} > 0` };
        }),
      ],
    },
    limitByPool(REQUESTS),
    limitByAgent(REQUESTS),
    {
      title: 'Null rate by agent',
      description: "The share of an agent's runs in 15 minutes that returned nothing, or only empty fields.",
      view: 'lines',
      unit: 'share',
      marks: ['emptyShare'],
      plots: [
        plot(['agent'], (by) =>
          share(
            total(filtered('agentRuns', { scopeResult: 'null' }), by, 15 * MINUTE),
            total(filtered('agentRuns', FINISHED_RUNS), by, 15 * MINUTE),
          ),
        ),
      ],
    },
  ],
};
