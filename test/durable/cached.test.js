import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { cached, checkpoint, dlq, durable, fallback } from '../../dist/entries/index.js';
import { VectorIndex } from '../../dist/protection/cache/vector-index.js';
import { currentStore } from '../../dist/store/open.js';
import { PAGE_SIZE } from '../../dist/store/store.js';
import { deferred, fail, httpError, thrownBy, useNewSqliteStore } from './support.js';

useNewSqliteStore();

/** Gives "text 1", "text 2" and so on, so that a result shows which call made it. */
function counter() {
  let calls = 0;
  return vi.fn(async (text) => `${text} ${++calls}`);
}

describe('cached', () => {
  test('answers equal arguments again, but never across a name or a partition', async () => {
    const work = counter();
    let tenant = 'a';
    const [one, other] = ['one', 'other'].map((name) => cached(name, work, { partition: () => tenant }));
    expect([await one('x'), await one('x'), await one('x', 'more'), await other('x')]).toEqual([
      'x 1',
      'x 1',
      'x 2',
      'x 3',
    ]);
    tenant = 'b';
    expect(await one('x')).toBe('x 4');
    tenant = undefined;
    await expect(one('x')).rejects.toThrow(/The partition of one must be a string.*Got undefined/);
  });

  test('stores nothing under arguments that were changed before the work began', async () => {
    const ask = cached('reused', ({ tenant }) => `for ${tenant}`, { partition: ({ tenant }) => tenant });
    await ask({ tenant: 'first' });
    const request = {};
    await Promise.all(['a', 'b'].map((tenant) => ask(Object.assign(request, { tenant }))));
    expect(await ask({ tenant: 'a' })).toBe('for a');
  });

  test('refuses a key that comes out undefined', async () => {
    const ask = cached('keyless', counter(), { key: (request) => request.id });
    await expect(ask({ text: 'x' })).rejects.toThrow('The key of keyless is undefined');
  });

  test('forgets after its lifetime, and past its size', async () => {
    const brief = cached('brief', counter(), { ttlMs: 1 });
    await brief('x');
    await sleep(20);
    expect(await brief('x')).toBe('x 2');
    const small = cached('small', counter(), { maxEntries: 2 });
    const results = [];
    for (const text of 'abcba') results.push(await small(text));
    expect(results).toEqual(['a 1', 'b 2', 'c 3', 'b 2', 'a 4']);
  });

  test('equal calls at once share one request, and each gets a copy of its own', async () => {
    const work = vi.fn(async () => ({ list: [] }));
    const ask = cached('shared', work);
    const [first, ...rest] = await Promise.all([1, 2, 3].map(() => ask('x')));
    first.list.push('changed');
    rest[0].list.push('changed');
    expect([rest[1], await ask('x')]).toEqual([{ list: [] }, { list: [] }]);
    expect(work).toHaveBeenCalledTimes(1);
  });

  test("an error is shared but not stored, and one caller's abort is not shared", async () => {
    const error = httpError(429);
    const work = counter().mockRejectedValueOnce(error).mockRejectedValueOnce(AbortSignal.abort().reason);
    const ask = cached('errors', work);
    expect(await Promise.all([thrownBy(ask('x')), thrownBy(ask('x'))])).toEqual([error, error]);
    expect(await Promise.all([thrownBy(ask('x')), ask('x')])).toMatchObject([{ name: 'AbortError' }, 'x 1']);
  });

  test('a function that tries again by calling itself does not wait for its own result', async () => {
    const work = counter().mockRejectedValueOnce(httpError(401));
    const again = cached('again', (text) => ask(text));
    const ask = cached('recursive', (text) => work(text).catch(() => again(text)));
    expect(await Promise.all([ask('x'), ask('x')])).toEqual(['x 1', 'x 1']);
  });

  test('a stream is neither stored nor shared, and an argument that is not data needs a key', async () => {
    const stream = cached('streams', () => new ReadableStream());
    expect(new Set([...(await Promise.all([stream(), stream()])), await stream()]).size).toBe(3);
    const { signal } = new AbortController();
    await expect(cached('no key', counter())('x', { signal })).rejects.toThrow(/key option.*\.signal/);
    const keyed = cached('key', counter(), { key: (text) => text });
    expect([await keyed('x', { signal }), await keyed('x', {})]).toEqual(['x 1', 'x 1']);
  });

  test('a stale entry answers a limit, only if asked, and no other error', async () => {
    const work = counter();
    const [ask, strict] = [60_000, 0].map((staleMs) => cached('stale', work, { ttlMs: 0, staleMs }));
    expect([await ask('x'), await ask('x')]).toEqual(['x 1', 'x 2']);
    work.mockRejectedValue(httpError(429));
    expect(await ask('x')).toBe('x 2');
    await expect(strict('x')).rejects.toMatchObject({ status: 429 });
    await expect(ask('y')).rejects.toMatchObject({ status: 429 });
    work.mockRejectedValue(httpError(400));
    await expect(ask('x')).rejects.toMatchObject({ status: 400 });
  });

  test("a fallback's lesser answer is not stored", async () => {
    const work = counter().mockRejectedValueOnce(httpError(429));
    const ask = cached('lesser', (text) => fallback([() => work(text), () => 'Try again later']));
    expect([await ask('x'), await ask('x'), await ask('x')]).toEqual(['Try again later', 'x 1', 'x 1']);
  });

  test("a run that shared another's flawed result is not done", async () => {
    const gate = deferred();
    const inner = durable('inner', () => checkpoint('ask', fail(httpError(429))));
    const ask = cached('flawed', () => gate.then(() => inner().catch(() => 'nothing')));
    const leader = ask();
    const job = durable('sharer', () => checkpoint('use', () => Promise.all([ask(), gate.resolve()])));
    await expect(job()).rejects.toMatchObject({ name: 'IncompleteRunError', reason: 'rate_limited' });
    expect(await leader).toBe('nothing');
  });

  test('a hit that skips a checkpoint on resume gives its result to no other stage', async () => {
    const broken = new Set(['b', 'c']);
    const read = vi.fn((text) => `read ${text}`);
    const ask = cached('staged', async (text) => {
      const result = await checkpoint('ask', () => read(text));
      await checkpoint('check', () => (broken.delete(text) ? Promise.reject(httpError(429)) : 'fine'));
      return result;
    });
    const job = durable('skipper', async () => [
      await ask('a'),
      await ask('b'),
      await ask('c'),
      await checkpoint('ask', () => 'own'),
    ]);
    await expect(job(0, { id: 'skips' })).rejects.toMatchObject({ status: 429 });
    await expect(job(0, { id: 'skips' })).rejects.toMatchObject({ status: 429 });
    const { stage } = await dlq.show('skips');
    expect(await job(0, { id: 'skips' })).toEqual(['read a', 'read b', 'read c', 'own']);
    expect([read.mock.calls.length, stage]).toEqual([3, 'check']);
  });

  test('an entry that expires during a run has its checkpoints run again', async () => {
    const work = counter();
    const poll = cached('expiring', () => checkpoint('poll', () => work('x')), { ttlMs: 0 });
    expect(await durable('poller', async () => [await poll(), await poll()])(0)).toEqual(['x 1', 'x 2']);
  });

  test('with embed, gives the nearest entry over the threshold, within its partition and other arguments', async () => {
    const vectors = { north: [0, 2], 'north-east': [1, 1], 'nearly north': [0.3, 1], east: [1, 0], broken: [NaN, 1] };
    let tenant = 'a';
    const work = counter();
    const options = { embed: async (text) => vectors[text], partition: () => tenant };
    const exact = cached('semantic', work, { ...options, threshold: 1 });
    expect([await exact('north-east'), await exact('north')]).toEqual(['north-east 1', 'north 2']);

    // Another copy of the function, as in another process, starts from the store alone.
    const ask = cached('semantic', work, { ...options, threshold: 0.8 });
    expect([await ask('nearly north'), await ask('east')]).toEqual(['north 2', 'east 3']);
    expect(await ask('nearly north', 'in French')).toBe('nearly north 4');
    expect([await ask('broken'), await ask('broken')]).toEqual(['broken 5', 'broken 5']);
    tenant = 'b';
    expect(await ask('north')).toBe('north 6');
  });

  test.each([
    [{ ttl: 5 }, 'no option "ttl"'],
    [{ ttlMs: -1 }, 'ttlMs must be a number'],
    [{ embed: () => [1] }, 'needs a threshold'],
    [{ threshold: 0.9 }, 'embed'],
    [{ partition: undefined }, 'partition must be'],
  ])('refuses the options %o', (options, message) => {
    expect(() => cached('bad', counter(), options)).toThrow(message);
  });
});

describe('fallback', () => {
  test.each([
    httpError(429),
    httpError(529),
    httpError(402),
    httpError(undefined, { statusCode: 503 }),
    httpError(400, { name: 'ServiceQuotaExceededException' }),
    new Error('wrapped', { cause: httpError(429) }),
  ])('moves on after %o', async (error) => {
    const unused = vi.fn();
    expect(await fallback([fail(error), () => 'second', unused])).toBe('second');
    expect(unused).not.toHaveBeenCalled();
  });

  test.each([httpError(400), httpError(401), httpError(500), new TypeError('429'), 'text', undefined])(
    'throws %o as it is',
    (error) => expect(fallback([fail(error), () => 'second'])).rejects.toBe(error),
  );

  test('throws the last limit when nothing is left, and refuses what is not a function', async () => {
    const last = httpError(503);
    await expect(fallback([fail(httpError(429)), fail(last)])).rejects.toBe(last);
    await expect(fallback([() => 1, 'text'])).rejects.toThrow('a list of functions');
  });
});

test('a long cache and a long queue are read without holding up the event loop', async () => {
  const { cache, runs } = await currentStore();
  const bounds = { keepMs: 60_000, maxEntries: 10_000, maxBytes: 1e9 };
  const writes = Array.from({ length: 3 * PAGE_SIZE }, (_, n) => {
    const hold = { name: 'long', id: `${n}`, token: 'token', leaseMs: 60_000 };
    return [
      cache.put('long', { key: `${n}`, value: '[1]' }, bounds),
      runs.create(hold, '[1]'),
      runs.fail(hold, { error: '{}', retryAt: 0, transient: false }),
    ];
  });
  await Promise.all(writes.flat());
  const turnsDuring = async (work) => {
    let turns = 0;
    const count = () => ((turns += 1), (next = setImmediate(count)));
    let next = setImmediate(count);
    await work();
    clearImmediate(next);
    return turns;
  };
  await dlq.list({ limit: 1 });
  expect(await turnsDuring(() => new VectorIndex('long', 10_000).update(cache))).toBeGreaterThanOrEqual(3);
  expect(await turnsDuring(() => dlq.list({ name: 'long' }))).toBeGreaterThanOrEqual(3);
});
