import { describe, expect, test } from 'vitest';
import { makePlan } from '../../dist/report/plan/plan.js';
import { call, cli, cliJson, savedLog, tokenLimit } from './support.js';

const HOUR = 3_600_000;
const planOf = (records, options) => makePlan([savedLog(records.flat())], { growth: 1, ...options });
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const needsOf = ({ pools }) => pools[0].needs.map(({ kind, windowMs, needed }) => [kind, windowMs / 60_000, needed]);

test('the smallest limits keep the grown peak at 70%', async () => {
  const steady = times(48 * 4, (index) => call({ at: (index * HOUR) / 4, tokens: 700 }));
  const burst = times(6, () => call({ at: 30 * HOUR + 1000, tokens: 700 }));
  const plan = await planOf([...steady, ...burst], { growth: 3 });
  expect(needsOf(plan)).toEqual([
    ['requests', 1, 30],
    ['tokens', 1, 21_000],
    ['requests', 1440, 438],
    ['tokens', 1440, 306_000],
  ]);
  expect(plan.warnings).toEqual([]);
});

test('a retried call counts once, when it was made, and a lost one at the mean size', async () => {
  const [refused] = call({ outcome: 'rate_limited' });
  const [answered, ended] = call({ at: 120_000, tokens: 700, attempt: { number: 3, delayMs: 120_000 } });
  const retried = [refused, refused, answered, { ...ended, at: 0, attempts: 3, limited: 2 }];
  const plan = await planOf([retried, call({ at: 5000, outcome: 'rate_limited' })]);
  expect(plan.pools[0]).toMatchObject({ calls: 2, guessedCalls: 1, needs: [{ peak: 2 }, { peak: 1400 }, {}, {}] });
  expect(plan.assumptions.join()).toContain('mean size stands in for 1 call that got no answer');
});

test('a short log is called so, and its daily figures are marked', async () => {
  const { stdout } = await cli(['plan', savedLog(call({ tokens: 7000, attempt: tokenLimit(8000) }))]);
  expect(stdout).toContain('The log is too short to size a contract on: 1 call over 100 ms.');
  expect(stdout).toMatch(/tokens per minute +7,000 +10,000 +8,000 +raise by 2,000/);
  expect(stdout).toMatch(/tokens per day +~10,080,000/);
  expect(stdout).toContain('Assumptions');
});

describe('the replay', () => {
  const burst = times(20, () => call({ tokens: 1000 }));
  const replayOf = async (options, records = burst) => (await planOf(records, options)).pools[0].replay;

  test('paces a burst at the rate of refill', async () => {
    expect(await replayOf({ rpm: 10 })).toMatchObject({ delayedShare: 0.5, p95WaitMs: 54_000, maxWaitMs: 60_000 });
    expect(await replayOf({ rpm: 10, growth: 2 })).toMatchObject({ calls: 40, delayedShare: 0.75, maxWaitMs: 180_000 });
    expect(await replayOf({ rpm: 100, tpm: 100_000 })).toMatchObject({ delayedShare: 0, p95WaitMs: 0 });
  });

  test('waits out the window of a limit that does not refill', async () => {
    const { delayedShare, p95WaitMs } = await replayOf({ tpm: 15_000, refill: 'window' });
    expect(delayedShare).toBe(0.25);
    expect(p95WaitMs / 60_000).toBeCloseTo(1, 1);
  });

  test('sets apart calls that can never fit, and refuses a job beyond its bound', async () => {
    expect(await replayOf({ tpm: 500 }, [call({ tokens: 501 }), call()])).toMatchObject({ tooLarge: 1, maxWaitMs: 0 });
    await expect(replayOf({ tpm: 500, growth: 1e7 })).rejects.toThrow('limited to 20,000,000 calls');
  });
});

describe('reserved capacity', () => {
  // In each of 10 hours: a million tokens at $1, and a minute with a lost call, which is taken to be as large.
  const records = [
    ...times(10, (hour) => call({ at: hour * HOUR, tokens: 1_000_000 })),
    ...times(10, (hour) => call({ at: (hour + 1) * HOUR - 100, outcome: 'overloaded' })),
  ];
  const prices = new Map([['gpt-5', { input: 1, output: 1 }]]);
  const verdictOn = async (offer, given = records) => (await planOf(given, { offer, prices })).pools[0].reserved;

  test('pays once avoided outages make up what tokens do not', async () => {
    const verdict = await verdictOn({ price: 1930, outageCost: 100 });
    expect(verdict).toMatchObject({ tokenSavingUsd: 730, breakEvenHours: 12, pays: true });
    expect(verdict.avoidedOutageHours).toBeCloseTo(730 / 60);
    expect(await verdictOn({ price: 1960, outageCost: 100 })).toMatchObject({ pays: false });
  });

  test('that is too small carries only its share, and avoids no outage', async () => {
    const verdict = await verdictOn({ price: 500, tpm: 500_000, outageCost: 100 });
    expect(verdict).toMatchObject({ coveredShare: 0.5, tokenSavingUsd: 365, avoidedOutageHours: 0, pays: false });
  });

  test('has no verdict where that turns on an unknown price', async () => {
    const verdict = await verdictOn({ price: 500, outageCost: 100 }, [call({ model: 'our-own' })]);
    expect(verdict).toMatchObject({ tokenSavingUsd: undefined, pays: undefined });
  });

  test('is put in words', async () => {
    const args = ['--reserved-price', '$1,930', '--outage-cost', '100', '--price', 'gpt-5=1,1'];
    const { stdout } = await cli(['plan', savedLog(records.flat()), ...args]);
    expect(stdout).toContain('Reserved capacity at $1,930 a month pays.');
  });
});

test('--pool picks pools, and amounts may be written as people do', async () => {
  const log = savedLog([...call(), ...call({ model: 'o3' })]);
  const { pools } = await cliJson(['plan', log, '--pool', 'O3', '--tpm', '1.5M', '--rpm', '2,000']);
  expect(pools).toMatchObject([{ pool: 'openai/o3', replay: { tpm: 1_500_000, rpm: 2000 } }]);
});

test.each([
  ['gpt-5', ['openai/gpt-5']],
  ['openai/gpt-5', ['openai/gpt-5']],
  ['gpt', ['openai/gpt-5', 'openai/gpt-5-mini']],
])('--pool %s picks %j', async (pool, expected) => {
  const { pools } = await planOf([call(), call({ model: 'gpt-5-mini' })], { pool });
  expect(pools.map((each) => each.pool)).toEqual(expected);
});

test.each([
  [['--refill', 'window'], 'give --tpm or --rpm'],
  [['--growth', '1,5'], 'Expected a number'],
  [['--tpm', '0'], 'Expected a number above 0'],
  [['--price', 'gpt-5=1'], 'Expected model=input,output'],
  [['--reserved-price', '100'], 'give both --reserved-price and --outage-cost'],
  [['--pool', 'claude'], 'The log has: openai/gpt-5'],
])('%j is refused', async (args, message) => {
  expect(await cli(['plan', savedLog(call()), ...args])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});
