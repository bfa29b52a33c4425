import { LIMIT_KINDS, type LimitKind } from '../../events/outcomes.js';
import { limitSize, limitUse, POOL_LIMIT, REQUEST_KINDS, TOKEN_KINDS } from '../measures.js';
import { DAY, monthlyPeak, perMinute, total } from '../queries.js';
import { filtered, prometheusLabels, prometheusSelector, select } from '../series.js';
import { plot, type Panel, type Plot, type Section } from './panel.js';

const LIMIT_MARKS = ['limitWarning', 'limitCritical'] as const;
const WHOLE_POOLS = 'A limit is shared, so the filters choose the pools but leave out none of their load.';

export interface Resource {
  name: 'Token' | 'Request';
  rate: 'TPM' | 'RPM';
  kinds: readonly LimitKind[];
}
export const TOKENS: Resource = { name: 'Token', rate: 'TPM', kinds: TOKEN_KINDS };
export const REQUESTS: Resource = { name: 'Request', rate: 'RPM', kinds: REQUEST_KINDS };

/** Keeps the pools that the filtered work has used. */
export function inChosenPools(promql: string): string {
  return `${promql}\nand on ${prometheusLabels(['pool'])} ${prometheusSelector(filtered('attempts'))}`;
}

function poolPlot({ promql, datadog }: Pick<Plot, 'promql' | 'datadog'>, note?: string): Plot {
  return { promql: inChosenPools(promql), datadog, by: POOL_LIMIT, note };
}

function usePlot(kinds: readonly LimitKind[], window: 'minute' | 'day'): Plot {
  const { promql, charged, reported } = limitUse(kinds, window);
  return poolPlot({ promql, datadog: [charged.datadog, reported.datadog] });
}

export function fullestLimit({ name, kinds }: Resource): Panel {
  return {
    title: `Fullest ${name.toLowerCase()} limit`,
    description: `The share in use of the per-minute limit that is closest to full. ${WHOLE_POOLS}`,
    view: 'number',
    unit: 'share',
    marks: LIMIT_MARKS,
    plots: [
      { promql: `max(${usePlot(kinds, 'minute').promql})`, datadog: limitUse(kinds, 'minute').charged.datadog, by: [] },
    ],
  };
}

export function limitByPool({ rate, kinds }: Resource): Panel {
  return {
    title: `${rate} limit used, by pool`,
    description: `The larger of what all processes were charged in a minute and what the provider says is gone. ${WHOLE_POOLS}`,
    view: 'lines',
    unit: 'share',
    marks: LIMIT_MARKS,
    plots: [usePlot(kinds, 'minute')],
  };
}

export function limitByAgent({ rate, kinds }: Resource): Panel {
  const by = ['agent', ...POOL_LIMIT] as const;
  const charged = perMinute(filtered('limitCharged', { limitKind: kinds }), by);
  const size = limitSize(kinds, 'minute');
  return {
    title: `${rate} limit used, by agent`,
    description: "What each agent was charged in a minute, as a share of its pool's limit.",
    view: 'lines',
    unit: 'share',
    marks: LIMIT_MARKS,
    plots: [
      {
        promql: `${charged.promql}\n/ on ${prometheusLabels(POOL_LIMIT)} group_left () (${size.promql} > 0)`,
        datadog: `${charged.datadog} / ${size.datadog}`,
        by,
      },
    ],
  };
}

function rateByPool({ rate, kinds }: Resource): Panel {
  return {
    title: `${rate} and limit, by pool`,
    description: `Counted as the provider counts: OpenAI, for one, charges max_tokens. ${WHOLE_POOLS}`,
    view: 'lines',
    unit: 'count',
    plots: [
      poolPlot(perMinute(select('limitCharged', { limitKind: kinds }), POOL_LIMIT)),
      poolPlot(limitSize(kinds, 'minute'), 'limit'),
    ],
  };
}

function peakDemand({ rate, kinds }: Resource): Panel {
  return {
    title: `Peak ${rate} in 30 days`,
    description:
      'The busiest minute of each pool: the figure to ask a provider for. Refused requests may not be in it.',
    view: 'ranking',
    unit: 'count',
    days: 30,
    reduce: 'max',
    plots: [plot(POOL_LIMIT, (by) => monthlyPeak(filtered('limitCharged', { limitKind: kinds }), by))],
  };
}

export const USE: Section = {
  title: 'Use',
  panels: [
    rateByPool(TOKENS),
    {
      title: 'TPM by agent',
      description: 'Input and output tokens in a minute, with estimates where the provider gave no count.',
      view: 'lines',
      unit: 'count',
      plots: [plot(['agent'], (by) => perMinute(filtered('tokens'), by))],
    },
    {
      title: 'Tokens in the last day, by agent',
      description: 'Input and output tokens in the last 24 hours.',
      view: 'ranking',
      unit: 'count',
      plots: [plot(['agent'], (by) => total(filtered('tokens'), by, DAY))],
    },
    rateByPool(REQUESTS),
    {
      title: 'RPM by agent',
      description: 'HTTP requests in a minute, retries among them.',
      view: 'lines',
      unit: 'count',
      plots: [plot(['agent'], (by) => perMinute(filtered('attempts'), by))],
    },
    {
      title: 'Daily quota used',
      description: `For busy pools with a daily limit: the larger of the last 24 hours' use and the provider's figure. ${WHOLE_POOLS}`,
      view: 'ranking',
      unit: 'share',
      marks: ['dailyQuota'],
      plots: [usePlot(LIMIT_KINDS, 'day')],
    },
  ],
};

export const LAST_30_DAYS: Section = {
  title: 'The last 30 days',
  collapsed: true,
  panels: [
    peakDemand(TOKENS),
    peakDemand(REQUESTS),
    {
      title: 'Daily tokens',
      description: 'At each point, the tokens of the 24 hours before it.',
      view: 'lines',
      unit: 'count',
      days: 30,
      plots: [plot(['model'], (by) => total(filtered('tokens'), by, DAY))],
    },
  ],
};
