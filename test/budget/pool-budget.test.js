import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ManualClock } from '../../dist/budget/clock.js';
import { memoryKeeper } from '../../dist/budget/keeper.js';
import { PoolBudget } from '../../dist/budget/pool-budget.js';
import { MINUTE, overload, seededRandom } from './model-provider.js';

const DAY = 1440 * MINUTE;
const perMinute = (kind, limit, refills) => ({ kind, limit, windowMs: MINUTE, refills });
const reading = (limit, remaining) => ({
  ...perMinute('requests', limit),
  remaining,
  resetMs: ((limit - remaining) * MINUTE) / limit,
});

function setUp(options) {
  const clock = new ManualClock();
  const budget = new PoolBudget(clock, options);
  /** Gives a record that is filled in as things happen to the request. */
  const ask = ({ tokens, ...request } = {}) => {
    const record = {};
    record.withdraw = budget.request({
      charge: { requests: 1, tokens },
      ...request,
      admit: (lease) => Object.assign(record, { lease, at: clock.now() }),
      refuse: (refusal) => Object.assign(record, { refusal, refusedAt: clock.now() }),
    });
    return record;
  };
  const askMany = (count, request) => Array.from({ length: count }, () => ask(request));
  return { clock, budget, ask, askMany };
}

const admitted = (records) => records.filter((record) => record.lease).length;
const percentile95 = (waits) =>
  waits.map((wait) => wait.waitedMs).sort((a, b) => a - b)[Math.floor(waits.length * 0.95)];

describe('limits', () => {
  test('a refilling limit lets a burst through and then paces', () => {
    const { clock, askMany } = setUp({ limits: [perMinute('requests', 2, true)] });
    const records = askMany(4);
    for (const record of records) record.lease?.release();
    clock.advanceTo(30_000);
    records[2].lease.release();
    clock.runAll();
    expect(records.map((record) => record.at)).toEqual([0, 0, 30_000, 60_000]);
  });

  test('a refund lets the next request go at once, and an overrun delays it', () => {
    const { clock, ask } = setUp({ limits: [perMinute('tokens', 1000)] });
    const [first, second] = [ask({ tokens: 900 }), ask({ tokens: 500 })];
    expect(second.lease).toBeUndefined();
    first.lease.release({ charge: { tokens: 100 } });
    second.lease.release({ charge: { tokens: 850 } });
    const third = ask({ tokens: 100 });
    clock.runAll();
    expect([second.at, third.at >= MINUTE]).toEqual([0, true]);
  });

  test('input and output are limited apart', () => {
    const { ask } = setUp({ limits: [perMinute('input_tokens', 1000), perMinute('output_tokens', 100)] });
    const records = [1, 2].map(() => ask({ charge: { requests: 1, input_tokens: 10, output_tokens: 80 } }));
    expect(admitted(records)).toBe(1);
  });

  test('a slot is held until its release, which counts once', () => {
    const { askMany } = setUp({ concurrency: 1 });
    const records = askMany(3);
    records[0].lease.answered();
    expect(admitted(records)).toBe(1);
    records[0].lease.release();
    records[0].lease.release();
    expect(admitted(records)).toBe(2);
  });

  test('a spent daily limit refuses at once and says when to come back', () => {
    const { ask } = setUp({ limits: [{ kind: 'tokens', limit: 1000, windowMs: DAY }] });
    ask({ tokens: 900 }).lease.release();
    const { refusal } = ask({ tokens: 200, maxWaitMs: 10 * MINUTE });
    expect(refusal.failure).toMatchObject({ class: 'quota_exhausted', limit: 'tokens' });
    expect(refusal.failure.retryAfterMs / DAY).toBeCloseTo(1, 1);
    expect(ask({ tokens: 50 }).at).toBe(0);
  });

  test('a request larger than the limit goes, and holds nobody up', () => {
    const { ask } = setUp({ limits: [perMinute('tokens', 1000)] });
    expect([500, 5000, 400].map((tokens) => ask({ tokens }).at)).toEqual([0, 0, 0]);
  });
});

describe('learning', () => {
  test('a cold burst waits for the first answer, and then for what that says is left', () => {
    const { askMany } = setUp({ probe: true });
    const records = askMany(50);
    expect(admitted(records)).toBe(1);
    records[0].lease.answered([reading(40, 10)]);
    expect(admitted(records)).toBeGreaterThan(7);
    expect(admitted(records)).toBeLessThanOrEqual(11);
  });

  test.each([
    ['refills', (remaining) => reading(40, remaining)],
    ['comes back at once', (remaining) => ({ ...reading(40, remaining), resetMs: 30_500 })],
    ['has no reset', (remaining) => ({ ...reading(40, remaining), resetMs: undefined })],
  ])('the late answer to a request from before the pool was known adds no room to a limit that %s', (_, read) => {
    const { clock, budget, askMany } = setUp({ probe: true });
    const adopt = (sentAt) => budget.adopt({ requests: 1 }, undefined, sentAt);
    clock.advanceTo(100);
    adopt(50).answered([read(38)]);
    askMany(30).forEach(({ lease }, index) => lease.answered([read(37 - index)]));
    clock.advanceTo(200);
    adopt(0).answered([read(39)]);
    expect(admitted(askMany(30))).toBeGreaterThan(4);
    expect(30 - budget.waiting).toBeLessThanOrEqual(8);
  });

  test('a slow first answer does not hold the rest for ever, nor does a provider that tells no limits', () => {
    const { clock, askMany } = setUp({ probe: true });
    const records = askMany(60);
    clock.advanceTo(4000);
    expect(admitted(records)).toBe(3);
    for (let round = 0; round < 3; round++) for (const { lease } of records.filter((one) => one.lease)) lease.release();
    expect(admitted(records)).toBe(60);
  });

  test('a pool that has never been answered is still cold much later', () => {
    const { clock, ask, askMany } = setUp({ probe: true });
    ask().lease.release({ failure: { class: 'error', status: 502 } });
    clock.advanceTo(10 * MINUTE);
    expect(admitted(askMany(50))).toBe(1);
  });

  test.each([40, 4000])(
    'a cold burst of %i that only fails is sent eight at a time, and leaves the pool cold',
    (count) => {
      const { clock, budget, askMany } = setUp({ probe: true });
      let [inFlight, most] = [0, 0];
      const admit = (lease) => {
        most = Math.max(most, ++inFlight);
        clock.after(500, () => (inFlight--, lease.release({ failure: { class: 'error', status: 400 } })));
      };
      for (let index = 0; index < count; index++) budget.request({ charge: { requests: 1 }, admit });
      clock.runAll();
      expect([most, budget.idle]).toEqual([8, true]);
      expect(clock.now()).toBeLessThanOrEqual((count / 8 + 3) * 500);
      clock.advanceTo(clock.now() + 1);
      expect(admitted(askMany(50))).toBe(1);
    },
  );

  test('requests that are sent at the end of a fixed window, and arrive in the next, count in the next', () => {
    const { clock, ask, askMany } = setUp();
    const left = (remaining, resetMs) => [{ ...perMinute('requests', 10), remaining, resetMs }];
    ask().lease.answered(left(9, 101));
    clock.advanceTo(90);
    const late = askMany(3);
    clock.advanceTo(120);
    for (const [index, { lease }] of late.entries()) lease.answered(left(9 - index, 59_990));
    const next = askMany(10);
    for (const [index, record] of next.entries()) record.lease?.answered(left(6 - index, 59_980));
    expect(admitted(next)).toBe(7);
  });

  test('a 429 pauses the pool for as long as it says', () => {
    const { clock, ask } = setUp();
    ask().lease.release({ failure: { class: 'rate_limited', status: 429, retryAfterMs: 7000 } });
    const [patient, hurried] = [ask(), ask({ maxWaitMs: 5000 })];
    clock.runAll();
    expect([patient.at, hurried.refusedAt, hurried.refusal.failure.retryAfterMs >= 7000]).toEqual([7000, 0, true]);
  });

  test('a provider that refuses one request in 25 at any pace does not slow its pool to a crawl', () => {
    const { clock, ask } = setUp({ probe: true });
    for (let count = 1; count <= 1000; count++) {
      const record = ask();
      clock.runAll();
      record.lease.release(count % 25 === 0 ? { failure: { class: 'rate_limited', status: 429 } } : {});
    }
    expect(clock.now()).toBeLessThan(5 * MINUTE);
  });

  test.each([1, 2, 3])('nor does one that refuses one in ten at random (seed %i)', (seed) => {
    const { clock, budget } = setUp({ probe: true });
    const random = seededRandom(seed);
    const admit = (lease) => {
      if (random() >= 0.1) return clock.after(500, () => lease.release());
      clock.after(50, () => (lease.release({ failure: { class: 'rate_limited', status: 429 } }), send()));
    };
    const send = () => budget.request({ charge: { requests: 1 }, admit });
    for (let count = 0; count < 1000; count++) send();
    clock.runAll();
    expect(budget.idle).toBe(true);
    expect(clock.now()).toBeLessThan(20 * MINUTE);
  });

  test('a limit named by a 429 is kept to from then on', () => {
    const { clock, ask, askMany } = setUp();
    const failure = { class: 'rate_limited', status: 429, retryAfterMs: 20_000 };
    ask().lease.release({ failure, limits: [perMinute('requests', 5)] });
    const records = askMany(8);
    clock.advanceTo(MINUTE);
    expect(records.map((record) => record.at)).toEqual([...Array(5).fill(20_000), ...Array(3).fill(undefined)]);
  });

  test('what a 429 with no wait says that others have used comes back bit by bit', () => {
    const { clock, ask, askMany } = setUp();
    ask().lease.release({ failure: { class: 'rate_limited', status: 429 }, limits: [perMinute('requests', 1000)] });
    const records = askMany(200);
    clock.advanceTo(6000);
    expect(admitted(records)).toBe(100);
  });

  test('an exhausted quota turns everyone away, and is tried again a minute later', () => {
    const { clock, ask } = setUp({ concurrency: 1 });
    const [first, waiting] = [ask(), ask()];
    const limits = [{ kind: 'requests', windowMs: 30 * DAY, limit: 1000, remaining: 0 }];
    first.lease.release({ failure: { class: 'quota_exhausted', status: 429 }, limits });
    expect([waiting.refusal.failure.class, ask().refusal.failure.class]).toEqual(Array(2).fill('quota_exhausted'));
    clock.advanceTo(MINUTE);
    expect(ask().at).toBe(MINUTE);
  });

  test('an exhausted quota turns away no other credential, and leaves none in the ledger', () => {
    const keeper = memoryKeeper(new ManualClock());
    const { ask } = setUp({ concurrency: 1, keeper });
    const [first, same, other] = ['key-a', 'key-a', 'key-b'].map((credential) => ask({ credential }));
    const limits = [{ kind: 'requests', windowMs: DAY, limit: 1000, remaining: 0 }];
    first.lease.release({ failure: { class: 'quota_exhausted', status: 429 }, limits });
    expect([same.refusal.failure.class, other.at]).toEqual(['quota_exhausted', 0]);
    other.lease.release();
    expect([ask({ credential: 'key-a' }).refusal.failure.retryAfterMs, ask({ credential: 'key-b' }).at]).toEqual([
      MINUTE,
      0,
    ]);
    expect(JSON.stringify(keeper.peek().ledger)).not.toContain('key-');
  });

  test('only the last 1,000 exhausted credentials are remembered', () => {
    const { ask } = setUp();
    for (let key = 0; key <= 1000; key++)
      ask({ credential: `${key}` }).lease.release({ failure: { class: 'quota_exhausted' } });
    expect([ask({ credential: '0' }).at, ask({ credential: '1' }).refusedAt]).toEqual([0, 0]);
  });

  test('a daily limit that headers show as spent refuses only the credentials that they told so', () => {
    const { budget, ask, askMany } = setUp();
    const spent = { limits: [{ kind: 'requests', windowMs: DAY, limit: 100, remaining: 0, resetMs: DAY / 2 }] };
    ask({ credential: 'a' }).lease.release(spent);
    expect(ask({ credential: 'a', maxWaitMs: MINUTE }).refusal.failure.class).toBe('quota_exhausted');
    expect(budget.outlook({ requests: 1 }, 'normal', 'b').retryAfterMs).toBe(0);
    const others = askMany(3, { credential: 'b', maxWaitMs: MINUTE });
    expect(admitted(others)).toBe(1);
    others[0].lease.release(spent);
    expect(others[2].refusal.failure.class).toBe('quota_exhausted');
  });
});

describe('the line', () => {
  test('serves by priority, then by age, and a retry keeps its place', () => {
    const { clock, ask } = setUp({ concurrency: 1 });
    let current = ask();
    clock.advanceTo(10);
    const records = {
      low: ask({ priority: 'low' }),
      normal: ask(),
      retry: ask({ since: 0 }),
      high: ask({ priority: 'high' }),
    };
    for (const name of ['high', 'retry', 'normal', 'low']) {
      expect(records[name].lease).toBeUndefined();
      current.lease.release();
      current = records[name];
    }
    expect(current.lease).toBeDefined();
  });

  test('a large low request is not starved by a flood of small high ones', () => {
    const { clock, budget, ask } = setUp({ limits: [perMinute('tokens', 1000, true)] });
    const small = { charge: { requests: 1, tokens: 50 }, priority: 'high', admit: (lease) => lease.release() };
    for (let count = 0; count < 30; count++) budget.request(small);
    const large = ask({ tokens: 900, priority: 'low' });
    for (let time = 0; time < 10 * MINUTE; time += 1000) {
      clock.advanceTo(time);
      budget.request(small);
    }
    expect(large.at).toBeLessThan(1.5 * MINUTE);
  });

  test('is bounded in time and length, and a withdrawn request frees its place at once', () => {
    const { clock, budget, ask } = setUp({ concurrency: 1, maxWaiting: 2 });
    const [, hurried, withdrawn, extra] = [ask(), ask({ maxWaitMs: 500 }), ask(), ask()];
    expect(extra.refusal.reason).toBe('line_full');
    withdrawn.withdraw();
    expect(budget.waiting).toBe(1);
    clock.runAll();
    expect(hurried.refusal).toMatchObject({
      reason: 'wait_too_long',
      waitedMs: 500,
      failure: { limit: 'concurrency' },
    });
    expect(withdrawn.lease ?? withdrawn.refusal).toBeUndefined();
  });

  test('drains 50,000 requests that each end within their admission', () => {
    const { budget, ask } = setUp({ concurrency: 1 });
    const first = ask();
    for (let count = 0; count < 50_000; count++) budget.request({ charge: {}, admit: (lease) => lease.release() });
    first.lease.release();
    expect(budget.idle).toBe(true);
  });
});

test('whatever comes, no window holds more than the limits, and every request is served or withdrawn once', () => {
  const call = fc.record({
    at: fc.nat(3 * MINUTE),
    tokens: fc.integer({ min: 1, max: 1000 }),
    takesMs: fc.nat(20_000),
    priority: fc.constantFrom('high', 'normal', 'low'),
    givesUpMs: fc.option(fc.nat(MINUTE)),
  });
  const holds = (calls) => {
    const { clock, budget } = setUp({ limits: [perMinute('tokens', 1000), perMinute('requests', 7)], concurrency: 3 });
    const sent = [];
    let inFlight = 0;
    for (const one of calls.map((given) => ({ ...given }))) {
      clock.after(one.at, () => {
        const withdraw = budget.request({
          charge: { requests: 1, tokens: one.tokens },
          priority: one.priority,
          admit(lease) {
            expect([one.sentAt, one.gaveUp, ++inFlight <= 3]).toEqual([undefined, undefined, true]);
            sent.push(Object.assign(one, { sentAt: clock.now() }));
            clock.after(one.takesMs, () => (inFlight--, lease.release()));
          },
        });
        if (one.givesUpMs !== null) clock.after(one.givesUpMs, () => (withdraw(), (one.gaveUp = true)));
      });
    }
    clock.runAll();
    const patient = (list) => list.filter((one) => one.givesUpMs === null).length;
    expect([patient(sent), budget.idle]).toEqual([patient(calls), true]);
    for (const { sentAt } of sent) {
      const window = sent.filter((one) => one.sentAt >= sentAt && one.sentAt <= sentAt + MINUTE);
      expect(window.length).toBeLessThanOrEqual(7);
      expect(window.reduce((sum, one) => sum + one.tokens, 0)).toBeLessThanOrEqual(1000);
    }
  };
  fc.assert(fc.property(fc.array(call, { maxLength: 60, size: 'max' }), holds), { seed: 6, numRuns: 100 });
});

describe.each(['bucket', 'fixed'])('at three times a %s limit', (shape) => {
  test.each([
    ['learned from headers', {}],
    ['all at once on a cold start', { burst: true }],
    ['whose window is not the minute that its headers suggest', { windowMs: 3000 }],
    ['with estimates that are too low', { underestimate: 1.1 }],
    ['with estimates that are too high', { underestimate: 0.7 }],
    ['shared with another user of the key', { foreignShare: 0.4 }],
    ['known only from the settings', { headers: false, options: { limits: [perMinute('tokens', 100_000)] } }],
  ])('%s, the quota is used and hardly anything is refused', (_, options) => {
    const { usedShare, refusedShare, calls, done } = overload({ shape, ...options });
    expect(usedShare).toBeGreaterThanOrEqual(0.95);
    expect(refusedShare).toBeLessThanOrEqual(0.005);
    expect(done).toBe(calls);
  });

  test('of which nothing is known, the pace is found from 429s', () => {
    const { usedShare, refusedShare } = overload({ shape, headers: false, hints: false });
    expect(usedShare).toBeGreaterThan(0.9);
    expect(refusedShare).toBeLessThan(0.1);
  });

  test('a tenth of the load at high priority waits under a tenth as long', () => {
    const ranked = overload({ shape, priorityOf: (index) => (index % 10 === 0 ? 'high' : 'normal') });
    const high = percentile95(ranked.waits.filter((wait) => wait.priority === 'high'));
    expect(high).toBeLessThan(percentile95(overload({ shape }).waits) / 10);
  });
});
