import { calcPrice } from '@pydantic/genai-prices';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { analyse } from '../../dist/report/analyse.js';
import { stackedUse } from '../../dist/report/html/timeline.js';
import { call, run, savedLog, START, tokenLimit } from './support.js';

const reportOf = async (records, options) => (await analyse([savedLog(records.flat())], options)).report;
const texts = (report) => report.findings.map(({ severity, text }) => `${severity}: ${text}`);

test('peaks, and the top of the chart, equal a count by brute force', async () => {
  const request = fc.record({
    at: fc.nat(40).map((step) => step * 5000),
    ms: fc.integer({ min: 1, max: 8 }).map((step) => step * 2500),
    tokens: fc.integer({ min: 1, max: 999 }),
    agent: fc.constantFrom('a', 'b'),
  });
  const property = fc.asyncProperty(
    fc.array(request, { minLength: 1, maxLength: 40, size: 'max' }),
    async (requests) => {
      const most = (measure) => Math.max(...requests.map(({ at }) => measure(at)));
      const inMinute = (end) => requests.filter(({ at }) => at <= end && at > end - 60_000);
      const peakTpm = most((end) => inMinute(end).reduce((sum, { tokens }) => sum + tokens, 0));
      const [pool] = (await analyse([savedLog(requests.flatMap(call))])).pools;
      expect(pool.report).toMatchObject({
        peakTpm,
        peakRpm: most((end) => inMinute(end).length),
        peakConcurrency: most((now) => requests.filter(({ at, ms }) => at <= now && now < at + ms).length),
      });
      const timeline = { from: START, stepMs: 30_000, steps: 7 };
      const stack = stackedUse(pool.uses, { kind: 'tokens', windowMs: 60_000 }, timeline, {
        count: 2,
        ofAgent: [0, 1],
      });
      expect(Math.max(...stack.map(([a, b]) => a + b))).toBe(peakTpm);
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 40 });
});

test('each limit is judged over its own window, at its latest size', async () => {
  const limits = (tpm) => ({
    limits: [...tokenLimit(tpm).limits, { kind: 'requests', windowMs: 86_400_000, limit: 10 }],
    concurrencyLimit: 4,
  });
  const report = await reportOf([call({ at: 3_600_000, attempt: limits(1000) }), call({ attempt: limits(50) })]);
  expect(report.pools[0].concurrencyLimit).toBe(4);
  expect(report.pools[0].limits).toMatchObject([
    { kind: 'requests', windowMs: 86_400_000, limit: 10, peak: 2 },
    { kind: 'tokens', windowMs: 60_000, limit: 1000, peak: 100 },
    { kind: 'requests', windowMs: 60_000, limit: undefined, peak: 1 },
  ]);
});

test('an anomaly outside any scope is placed by its pool', async () => {
  const anomaly = { type: 'anomaly', kind: 'quota_exhausted', severity: 'error', message: 'ran out' };
  const pools = ['openai/gpt-5', 'openai/o3'].map((pool) => ({ ...anomaly, pool }));
  const report = await reportOf([pools, pools.map((record) => ({ ...record, kind: 'null_result', agent: 'writer' }))]);
  expect(report.anomalies.map(({ agent, pool, count }) => [agent, pool, count])).toEqual([
    ['writer', undefined, 2],
    [undefined, 'openai/gpt-5', 1],
    [undefined, 'openai/o3', 1],
  ]);
  expect(texts(report)).toContain('error: openai/gpt-5: ran out. 2 cases in all.');
});

test('pipelines have percentiles, and runs with no end are counted apart', async () => {
  const ended = Array.from({ length: 20 }, (_, index) => run(index + 1, { ms: (index + 1) * 100 }));
  const report = await reportOf([...ended, run(21)[0], run(22, { result: 'interrupted' })]);
  expect(report.pipelines).toEqual([
    { pipeline: 'ingest', runs: 22, failed: 0, unfinished: 2, p50Ms: 1000, p95Ms: 1900 },
  ]);
});

test('open calls are those of the last word from each thread', async () => {
  const open = (thread, ...counts) => ({
    type: 'open_calls',
    thread,
    calls: counts.map((count) => ({ pool: 'p', model: 'm', count })),
  });
  const report = await reportOf([open(0, 9), open(1, 5), open(2, 1), open(0, 2), open(1)]);
  expect(report.openCalls).toEqual([{ pool: 'p', model: 'm', count: 3 }]);
});

test('the worst runs are those with errors, then warnings, then the slowest', async () => {
  const anomaly = (run, severity) => ({ type: 'anomaly', kind: 'null_result', severity, message: 'm', run });
  const runs = [1, 2, 3, 4, 5].flatMap((id) => run(id, { ms: id === 4 ? 9000 : 100 }));
  const { worstRuns } = await analyse([
    savedLog([...runs, anomaly(2, 'warning'), anomaly(3, 'error'), anomaly(1, 'info')]),
  ]);
  expect(worstRuns.map(({ run }) => run)).toEqual([3, 2, 4]);
});

test('past 2,000 agents the rest share a row, and the totals hold', async () => {
  const report = await reportOf(Array.from({ length: 2100 }, (_, index) => call({ agent: `user-${index}` })));
  expect(report.agents).toHaveLength(2001);
  expect(report.agents[0]).toMatchObject({ agent: '(others)', calls: 100 });
  expect(report.totals).toMatchObject({ calls: 2100, inputTokens: 210_000 });
});

describe('cost', () => {
  test.each([
    ['anthropic', 'claude-sonnet-4-5'],
    ['gcp.gemini', 'gemini-2.5-pro'],
    ['deepseek', 'deepseek-chat'],
  ])('on %s equals the price of each request alone, over tiers and times of day', async (provider, model) => {
    const requests = [900, 150_000, 200_000, 250_000, 700_000, 5000].map((input, index) => ({
      at: index * 4 * 3_600_000,
      usage: { input, output: 300 * index, cacheRead: 100 * index },
    }));
    const alone = requests.map(({ at, usage }) => {
      const counts = { input_tokens: usage.input, output_tokens: usage.output, cache_read_tokens: usage.cacheRead };
      return calcPrice(counts, model, { providerId: provider, timestamp: new Date(START + at) }).total_price;
    });
    const report = await reportOf(requests.map(({ at, usage }) => call({ at, model, attempt: { provider, usage } })));
    expect(report.totals.costUsd).toBeCloseTo(
      alone.reduce((a, b) => a + b),
      7,
    );
  });

  test('is unknown, not zero, for a model with no price or an answer with no counts', async () => {
    const report = await reportOf([
      call({ agent: 'a', model: 'our-own' }),
      call({ agent: 'b', attempt: { usage: undefined } }),
    ]);
    expect(report.agents).toMatchObject([
      { costUsd: undefined, inputTokens: 100 },
      { costUsd: undefined, inputTokens: undefined },
    ]);
    expect(report.totals.unpricedModels).toEqual(['gpt-5', 'our-own']);
  });

  test("of a model behind a gateway is its maker's", async () => {
    const report = await reportOf([call({ model: 'claude-sonnet-4-5', tokens: 1000 })]);
    expect(report.totals.costUsd).toBe(0.003);
  });
});

describe('findings', () => {
  const attempt = tokenLimit(10_000);

  test('name the agent that filled a limit', async () => {
    const report = await reportOf([
      call({ agent: 'researcher', tokens: 8100, attempt }),
      call({ agent: 'writer', tokens: 900, attempt }),
    ]);
    expect(texts(report)).toEqual([
      'warning: researcher used 81% of the gpt-5 token limit (10,000 per minute), and all agents together 90%.',
    ]);
  });

  test('raise nothing for a healthy app', async () => {
    expect(texts(await reportOf([call({ tokens: 1000, attempt })]))).toEqual([
      'info: No call failed, met a limit or raised a warning.',
      'info: Calls used 10% of the gpt-5 token limit (10,000 per minute) at their peak.',
    ]);
  });

  test('come worst first, and point elsewhere when this log did not fill the limit', async () => {
    const { findings } = await reportOf([
      { type: 'anomaly', kind: 'output_limit', severity: 'warning', message: 'cut', agent: 'titler' },
      call({ tokens: 1000, attempt }),
      call({ outcome: 'rate_limited', attempt }),
    ]);
    expect(findings).toMatchObject([
      { severity: 'error', text: '1 of 2 calls failed or was cut short.' },
      { severity: 'warning', advice: expect.stringContaining('others on the same account') },
      { severity: 'warning', kind: 'output_limit', text: 'titler: cut.', advice: expect.stringContaining('Raise') },
    ]);
  });
});
