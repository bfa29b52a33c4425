import { alert, at, histogram, rising, scenario, series, until } from './fixtures.js';

const spike = alert('RetrySpike', 'warning', { agent: 'writer' });
const empty = alert('EmptyResponses', 'warning', { agent: 'writer' });
const slow = alert('PipelineSlow', 'warning', { pipeline: 'ingest' });

const attempts = (values, labels) => series('attempts', { attemptOutcome: 'rate_limited', ...labels }, values);
const retries = (values, labels) => series('retries', labels, values);
const busy = attempts(rising([100, 150]));
/** Two hours of 10% and 30% by turns: a mean of 20% and a deviation of 10%. */
const UNEVEN = Array.from({ length: 24 }, (_, index) => [index % 2 ? 30 : 10, 5]);

/** Runs of which each stretch `[nulls, runs, count]` has that many a minute. */
const runs = (...stretches) => [
  series('agentRuns', { scopeResult: 'null' }, rising(...stretches.map(([nulls, , count]) => [nulls, count]))),
  series('agentRuns', { scopeResult: 'ok' }, rising(...stretches.map(([nulls, all, count]) => [all - nulls, count]))),
];
const pipeline = (...stretches) =>
  histogram('pipelineDuration', { pipeline: 'ingest' }, [3.2, 6.4, 12.8, 25.6, 51.2], ...stretches);

export const BASELINE_CASES = [
  scenario(
    'a retry spike over a baseline of zeros, which does not take the spike in',
    [busy, retries(rising([0, 60], [40, 30]))],
    [until('60m'), at('65m', spike), at('90m', spike)],
  ),
  scenario('a retry spike with no baseline', [busy, retries(rising([40, 10]))], [at('5m', spike)]),
  scenario(
    'a retry spike that is all in the first sample of its counter',
    [busy, retries('_x60 200x20')],
    [at('63m', spike), at('70m')],
  ),
  scenario(
    'a retry spike across a restart',
    [attempts('0+100x60 100+100x20'), retries('0x56 40+40x3 40+40x20')],
    [at('63m', spike), at('66m', spike)],
  ),
  scenario('one retry in a quiet hour is not a spike', [attempts('1x60 3x20'), retries('0x60 1x20')], [until('80m')]),
  scenario(
    'a few retries among many requests are not a spike',
    [busy, retries(rising([0, 60], [3, 20]))],
    [until('80m')],
  ),
  scenario(
    'more traffic with the same share of retries is not a spike',
    [attempts(rising([100, 60], [1000, 20])), retries(rising([20, 60], [210, 20]))],
    [at('60m'), at('65m'), at('80m')],
  ),
  scenario(
    '1.5 deviations above the baseline is not a spike',
    [busy, retries(rising(...UNEVEN, [35, 20]))],
    [at('130m'), at('140m')],
  ),
  scenario(
    '2.5 deviations above the baseline is a spike',
    [busy, retries(rising(...UNEVEN, [45, 20]))],
    [at('130m', spike)],
  ),
  scenario(
    'each agent has a baseline of its own',
    [
      busy,
      retries(rising([0, 60], [20, 20])),
      attempts(rising([100, 80]), { agent: 'crawler' }),
      retries(rising([50, 80]), { agent: 'crawler' }),
    ],
    [at('70m', spike)],
  ),

  scenario('null results over a baseline of zeros', runs([0, 10, 60], [3, 10, 30]), [
    until('60m'),
    at('68m', empty),
    at('90m', empty),
  ]),
  scenario('null results with no baseline', runs([3, 10, 10]), [at('5m', empty)]),
  scenario(
    'null results that are all in the first sample of their counter',
    [series('agentRuns', { scopeResult: 'null' }, '_x5 20x10')],
    [at('8m', empty)],
  ),
  scenario('19 runs are too few to judge', runs([19, 19, 1], [0, 0, 20]), [until('20m')]),
  scenario('4% of null results is not enough', runs([0, 100, 60], [4, 100, 30]), [until('90m')]),
  scenario('15% of null results is usual after 10%', runs([10, 100, 60], [15, 100, 30]), [at('60m'), at('80m')]),
  scenario('25% of null results is not usual after 10%', runs([10, 100, 60], [25, 100, 30]), [at('80m', empty)]),
  scenario(
    'empty answers count in an app that names no agents',
    [
      series('calls', { agent: undefined, callOutcome: 'ok' }, rising([10, 10])),
      series('calls', { agent: undefined, callOutcome: 'empty' }, rising([2, 10])),
    ],
    [at('6m', alert('EmptyResponses', 'warning'))],
  ),

  scenario(
    'a pipeline that becomes slow, with a baseline that does not take it in',
    pipeline([5, 5, 90], [40, 5, 30]),
    [until('90m'), at('100m', slow), at('120m', slow)],
  ),
  scenario('a pipeline that moves up one bucket is not slow', pipeline([5, 5, 90], [7, 5, 30]), [until('120m')]),
  scenario('a pipeline with no baseline is not slow', pipeline([40, 5, 60]), [until('60m')]),
  scenario('one slow run in a quiet hour is not a trend', pipeline([5, 5, 60], [5, 0, 40], [40, 1, 1], [5, 0, 20]), [
    until('120m'),
  ]),
];
