import { alert, at, histogram, rising, scenario, series, until } from './fixtures.js';

const TOKENS = { pool: 'main', limitKind: 'tokens' };
const tokensWarning = alert('TokenLimitNear', 'warning', TOKENS);
const tokensCritical = alert('TokenLimitNear', 'critical', TOKENS);

/** A process that makes a request at each point and takes `charged` from a limit of 1000. `remaining: null` has no header. */
function load({ charged, points = 30, size = 1000, remaining = `${size * 0.99}x${points}`, before = '', ...labels }) {
  const { limitKind = 'tokens', limitWindow = 'minute', attempts = rising([1, points]), ...where } = labels;
  const limit = { ...where, limitKind, limitWindow };
  return [
    series('attempts', { ...where, attemptOutcome: 'ok' }, before + attempts),
    series(
      'limitCharged',
      { ...where, limitKind },
      before + (typeof charged === 'number' ? rising([charged, points]) : charged),
    ),
    ...(size ? [series('limitSize', limit, `${before}${size}x${points}`)] : []),
    ...(size && remaining ? [series('limitRemaining', limit, before + remaining)] : []),
  ];
}

const fleet = (count, options) =>
  Array.from({ length: count }, (_, index) => load({ ...options, instance: `p${index}` }));
const admitted = (labels) =>
  series('protectionActions', { protectionAction: 'admitted', protectionMode: 'enforce', ...labels }, rising([1, 30]));
const waits = (seconds, labels) =>
  histogram(
    'queueWait',
    { priority: 'normal', protectionMode: 'enforce', ...labels },
    [1, 20, 40, 80],
    [seconds, 10, 30],
  );
const daily = (options) => load({ limitWindow: 'day', size: 10_000, points: 120, ...options });
const dailyWarning = alert('DailyQuotaNear', 'warning', TOKENS);

export const LIMIT_CASES = [
  scenario(
    'a steady 75% warns, though the provider says that 99% is left',
    [load({ charged: 750 })],
    [at('5m', tokensWarning), at('30m', tokensWarning)],
  ),
  scenario(
    'a steady 75% warns at a point every 10 seconds',
    [load({ charged: 125, points: 60 })],
    [at('4m', tokensWarning)],
    '10s',
  ),
  scenario('a steady 70% warns', [load({ charged: 700 })], [at('5m', tokensWarning)]),
  scenario('a steady 60% never fires', [load({ charged: 600 })], [until('30m')]),
  scenario(
    'a steady 69% never fires at a point every 10 seconds',
    [load({ charged: 115, points: 60 })],
    [until('10m')],
    '10s',
  ),
  scenario(
    "the provider's reading shows clients that we do not watch",
    [load({ charged: 10, remaining: '200x30' })],
    [at('5m', tokensWarning)],
  ),
  scenario('ten processes at 8% are 80%, and their limits are not summed', fleet(10, { charged: 80 }), [
    until('30m', tokensWarning),
  ]),
  scenario(
    'two services and their agents add up in one pool',
    [load({ charged: 400 }), load({ charged: 400, service: 'other', agent: undefined })],
    [at('5m', tokensWarning)],
  ),
  scenario(
    'two pools at 40% are not mixed',
    [load({ charged: 400 }), load({ charged: 400, pool: 'spare' })],
    [until('30m')],
  ),
  scenario(
    'a large pool does not hide a small one',
    [load({ charged: 750 }), load({ charged: 750, pool: 'spare', size: 100_000 })],
    [at('5m', tokensWarning)],
  ),
  scenario(
    'input and output limits are judged apart',
    [
      load({ charged: 500, limitKind: 'input_tokens' }),
      load({ charged: 80, size: 100, limitKind: 'output_tokens' }).slice(1),
    ],
    [until('30m', alert('TokenLimitNear', 'warning', { ...TOKENS, limitKind: 'output_tokens' }))],
  ),
  scenario(
    'requests have an alert of their own',
    [load({ charged: 950, limitKind: 'requests' })],
    [
      at(
        '5m',
        ...['warning', 'critical'].map((tier) => alert('RequestLimitNear', tier, { ...TOKENS, limitKind: 'requests' })),
      ),
    ],
  ),
  scenario('95% pages', [load({ charged: 950 })], [at('5m', tokensWarning, tokensCritical)]),
  scenario(
    '95% does not page while it is paced',
    [load({ charged: 950 }), admitted(), waits(1)],
    [until('30m', tokensWarning)],
  ),
  scenario(
    '95% pages in shadow mode',
    [load({ charged: 950 }), admitted({ protectionMode: 'shadow' })],
    [at('5m', tokensWarning, tokensCritical)],
  ),
  scenario(
    '95% pages if only one process in five is paced',
    [...fleet(5, { charged: 190 }), admitted()],
    [at('5m', tokensWarning, tokensCritical)],
  ),
  scenario(
    'a paced pool pages on its queue wait',
    [load({ charged: 950 }), admitted(), waits(60)],
    [at('10m', tokensWarning, alert('QueueWaitLong', 'critical', { pool: 'main' }))],
  ),
  scenario(
    'low priority waits and shadow waits do not page',
    [waits(60, { priority: 'low' }), waits(60, { protectionMode: 'shadow' })],
    [until('30m')],
  ),
  scenario(
    'a configured limit stands in for a header',
    [load({ charged: 750, remaining: null })],
    [until('30m', tokensWarning)],
  ),
  scenario(
    "an idle pool's last reading does not keep the alert firing",
    [load({ charged: rising([950, 10], [0, 20]), attempts: rising([1, 10], [0, 20]), remaining: '20x30' })],
    [at('10m', tokensWarning, tokensCritical), at('13m')],
  ),
  scenario(
    'the last reading of an idle process does not count against a busy pool',
    [load({ charged: 100 }), load({ instance: 'p2', charged: '50x30', attempts: '1x30', remaining: '20x30' })],
    [until('30m')],
  ),
  scenario(
    'a restart under a new instance id does not count the load twice',
    [load({ charged: 600, points: 10 }), load({ charged: 600, points: 20, instance: 'p2', before: '_x10 ' })],
    [until('30m')],
  ),
  scenario(
    'a restart under the same instance id does not interrupt the alert',
    [load({ charged: '0+750x10 750+750x19' })],
    [at('690s', tokensWarning), at('12m', tokensWarning), at('13m', tokensWarning)],
  ),
  scenario(
    'processes that each export only once add up',
    Array.from({ length: 8 }, (_, minute) =>
      load({
        instance: `job${minute}`,
        before: `_x${minute + 1} `,
        charged: '750',
        attempts: '1',
        points: 0,
        remaining: null,
      }),
    ),
    [at('6m', tokensWarning)],
  ),
  scenario('a gap in the data is not a burst', [load({ charged: '0+600x9 stale _x8 11400+600x11' })], [until('30m')]),
  scenario(
    'a process that is first seen late in its life is not a burst',
    [load({ charged: '900000+100x30' })],
    [until('30m')],
  ),
  scenario(
    'a daily limit is not held against a minute, and warns at 70% of the day',
    [daily({ charged: 100, remaining: null })],
    [until('65m'), at('75m', dailyWarning)],
  ),
  scenario(
    "a daily limit warns on the provider's reading",
    [daily({ charged: 1, remaining: '2500x120' })],
    [at('5m', dailyWarning)],
  ),
  scenario(
    "the day's use includes processes that have ended",
    [
      daily({ charged: 600, points: 10, remaining: null }),
      daily({ charged: 100, instance: 'p2', before: '_x90 ', remaining: null }),
    ],
    [until('95m'), at('105m', dailyWarning)],
  ),
  scenario(
    "the day's use outlives restarts under one instance id",
    [daily({ charged: '0+200x20 0+200x20 4000x80', remaining: null })],
    [at('45m', dailyWarning)],
  ),
  scenario(
    'an idle pool does not keep the daily alert firing',
    [daily({ charged: rising([800, 10], [0, 110]), attempts: rising([1, 10], [0, 110]), remaining: '2000x120' })],
    [at('12m', dailyWarning), at('22m')],
  ),
  scenario(
    'a pool with traffic and no limit is named, until it is idle',
    [load({ charged: 100 }), load({ pool: 'gemini', size: 0, charged: '100x30', attempts: '1x30' })],
    [at('5m', alert('LimitUnknown', 'info', { pool: 'gemini' })), at('15m')],
  ),
  scenario('a limit is not unknown because its process has ended', [load({ charged: 100, points: 5 })], [until('20m')]),
  scenario(
    'requests that never got an answer say nothing about limits',
    [series('attempts', { attemptOutcome: 'connection_error' }, rising([5, 30]))],
    [until('30m')],
  ),
];
