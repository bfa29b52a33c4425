import { alert, at, rising, scenario, series, until } from './fixtures.js';

const anomalies = (values, labels) =>
  series('anomalies', { anomalyKind: 'truncated_stream', anomalySeverity: 'error', ...labels }, values);
const calls = (perMinute) => series('calls', { callOutcome: 'ok' }, rising([perMinute, 30]));
const warning = (anomalyKind = 'truncated_stream') =>
  alert('SilentFailure', 'warning', { agent: 'writer', anomalyKind });
const page = alert('SilentFailure', 'critical', { cause: 'share' });
const deadLetters = (instance, values) =>
  series('deadLetters', { store: 'redis', pipeline: 'ingest', instance }, values);

export const FAILURE_CASES = [
  scenario(
    'a counter that is born at 1 warns, and then resolves',
    [calls(10), anomalies('_x5 1x25')],
    [until('4m'), at('5m', warning()), at('16m'), until('30m', warning())],
  ),
  scenario('a process that exports once and ends warns', [anomalies('_x5 1')], [at('12m', warning())]),
  scenario(
    'the same failure after a restart warns again',
    [anomalies('1x15'), anomalies('_x20 1x10', { instance: 'p2' })],
    [at('19m'), at('21m', warning())],
  ),
  scenario(
    'a restart under the same instance id warns again',
    [anomalies('3x19 1x10')],
    [at('19m'), at('21m', warning())],
  ),
  scenario(
    'an old failure does not warn again after a gap in the data',
    [anomalies('1x11 stale _x15 1x10')],
    [at('29m'), at('35m')],
  ),
  scenario(
    'warnings and notes do not fire',
    [
      calls(10),
      anomalies(rising([5, 30]), { anomalyKind: 'output_limit', anomalySeverity: 'warning' }),
      anomalies(rising([5, 30]), { anomalyKind: 'retry_absorbed', anomalySeverity: 'info' }),
    ],
    [until('30m')],
  ),
  scenario(
    'an exhausted quota pages at once',
    [anomalies('_x5 1x25', { anomalyKind: 'quota_exhausted' })],
    [at('5m', warning('quota_exhausted'), alert('SilentFailure', 'critical', { cause: 'quota', pool: 'main' }))],
  ),
  scenario(
    '2% of calls pages after five minutes',
    [calls(100), anomalies(rising([2, 30]))],
    [at('7m', warning()), at('9m', warning(), page)],
  ),
  scenario(
    'half a percent of calls does not page',
    [calls(1000), anomalies(rising([5, 30]))],
    [until('30m', warning())],
  ),
  scenario('fewer than five failures do not page', [calls(1), anomalies(rising([0.5, 30]))], [until('30m', warning())]),
  scenario('one burst does not page', [calls(10), anomalies('_x5 50x25')], [until('30m', warning())]),
  scenario(
    'failures page when no call ends at all',
    [anomalies(rising([2, 30]), { anomalyKind: 'stuck_pipeline' })],
    [at('9m', warning('stuck_pipeline'), page)],
  ),
  scenario(
    'a dead letter fires once for all processes, until it is replayed',
    [deadLetters('p1', '0x4 1x4 0x10'), deadLetters('p2', '0x4 1x4 0x10')],
    [until('4m'), at('5m', alert('DeadLetters', 'warning', { pipeline: 'ingest' })), at('10m')],
  ),
];
