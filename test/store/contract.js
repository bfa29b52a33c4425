// What every store must do. `setUp` gives `{ open, makeNewer, snapshot }` for a new, empty store.
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { PAGE_SIZE } from '../../dist/store/store.js';

const hold = (id, token, leaseMs = 60_000, name = 'job') => ({ name, id, token, leaseMs });
const FAILURE = { stage: 'two', error: '{"reason":"rate_limited"}', retryAt: 1_900_000_000_123, transient: true };
const BOUNDS = { keepMs: 60_000, maxEntries: 100, maxBytes: 1e6 };
const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 10 });

async function kill(runs, ...args) {
  await runs.create(hold(...args), 'input');
  await runs.fail(hold(...args), FAILURE);
}

export function describeStore(title, setUp) {
  async function start() {
    const backend = await setUp();
    const open = async () => {
      const store = await backend.open();
      onTestFinished(() => store.close());
      return store;
    };
    return { ...backend, ...(await open()), open };
  }

  describe(`${title}: runs`, () => {
    test('a run keeps its input and stages through a failure, and only input and result when done', async () => {
      const { runs, open } = await start();
      const first = hold('a', 't1');
      expect(await runs.create(first, 'in')).toEqual({
        name: 'job',
        id: 'a',
        state: 'running',
        token: 't1',
        attempts: 1,
        transientFailures: 0,
        createdAt: expect.closeTo(Date.now(), -5),
      });
      expect(await runs.saveStage(first, '[1]', 'one')).toBe(true);
      expect(await runs.fail(first, FAILURE)).toBe(true);

      const other = (await open()).runs;
      const { transient: _, ...stored } = FAILURE;
      const [letter] = (await other.list('job')).runs;
      expect(letter).toMatchObject({ ...stored, state: 'failed', transientFailures: 1, deadAt: letter.failedAt });
      expect(await other.values(first)).toEqual({ input: 'in', stages: new Map([['[1]', 'one']]) });

      const second = hold('a', 't2');
      expect(await other.claim(second, 't1')).toMatchObject({ state: 'running', attempts: 2, deadAt: letter.deadAt });
      expect((await other.queues()).queues).toEqual([{ name: 'job', depth: 1, oldestAt: letter.deadAt }]);
      expect(await other.finish(second, 'out', 60_000)).toBe(true);
      expect(await runs.values(first)).toEqual({ input: 'in', result: 'out', stages: new Map() });
      expect((await runs.list('job')).runs).toEqual([]);
      expect((await runs.queues()).queues).toEqual([]);
    });

    test('of many who create or claim at once, one wins', async () => {
      const { open } = await start();
      const stores = await Promise.all([1, 2, 3, 4].map(open));
      const created = await Promise.all(stores.map(({ runs }, n) => runs.create(hold('a', `c${n}`), `in ${n}`)));
      const [{ token }] = created;
      expect(created.map((record) => record.token)).toEqual(Array(4).fill(token));
      const { runs } = stores[0];
      expect((await runs.values(hold('a'))).input).toBe(`in ${token[1]}`);
      expect(await runs.claim(hold('a', 'early'), token)).toBeUndefined();

      await runs.fail(hold('a', token), FAILURE);
      const claimed = await Promise.all(stores.map((store, n) => store.runs.claim(hold('a', `r${n}`), token)));
      const winners = claimed.filter(Boolean);
      expect(winners).toHaveLength(1);
      await runs.fail(hold('a', winners[0].token), FAILURE);
      expect(await runs.claim(hold('a', 'late'), token)).toBeUndefined();
    });

    test('a write that is sent again changes nothing more', async () => {
      const { runs } = await start();
      const twice = async (write) => (await write(), write());
      expect(await twice(() => runs.create(hold('a', 't1'), 'in'))).toMatchObject({ token: 't1', attempts: 1 });
      await twice(() => runs.fail(hold('a', 't1'), FAILURE));
      const claimed = await twice(() => runs.claim(hold('a', 't2'), 't1'));
      expect(claimed).toMatchObject({ token: 't2', attempts: 2, transientFailures: 1 });
      expect(await twice(() => runs.finish(hold('a', 't2'), 'out', 60_000))).toBe(true);
    });

    test('a run whose lease is over is a dead letter, and its old holder is shut out once another takes it', async () => {
      const { runs } = await start();
      await runs.create(hold('alive', 't'), 'in');
      const dying = hold('a', 't1', 1);
      await runs.create(dying, 'in');
      await runs.renew(dying, 'extract');
      await eventually(async () => expect((await runs.list('job')).runs).toHaveLength(1));
      const lapsed = await runs.read(dying);
      expect(lapsed).toMatchObject({ state: 'lapsed', stage: 'extract', retryAt: lapsed.deadAt });

      await runs.claim(hold('a', 't2'), 't1');
      const writes = [runs.renew(dying), runs.saveStage(dying, '[1]', 'x'), runs.finish(dying, 'x', 1)];
      expect(await Promise.all([...writes, runs.fail(dying, FAILURE)])).toEqual([false, false, false, false]);
      expect(await runs.values(dying)).toEqual({ input: 'in', stages: new Map() });
    });

    test('a holder that was only slow carries on if nobody took its run', async () => {
      const { runs } = await start();
      await runs.create(hold('a', 't', 1), 'in');
      await eventually(async () => expect((await runs.read(hold('a'))).state).toBe('lapsed'));
      expect(await runs.saveStage(hold('a', 't'), '[1]', 'one')).toBe(true);
      expect(await runs.claim(hold('a', 'other'), 't')).toBeUndefined();
      expect(await runs.finish(hold('a', 't'), 'out', 60_000)).toBe(true);
      expect((await runs.queues()).queues).toEqual([]);
    });

    test('a finished run expires and frees its id', async () => {
      const { runs } = await start();
      await runs.create(hold('a', 't1'), 'in');
      await runs.finish(hold('a', 't1'), 'out', 1);
      await eventually(async () => expect(await runs.read(hold('a'))).toBeUndefined());
      expect(await runs.values(hold('a'))).toBeUndefined();
      expect(await runs.create(hold('a', 't2'), 'new')).toMatchObject({ token: 't2', attempts: 1 });
    });

    test('only a dead letter that nobody holds can be parked or dropped', async () => {
      const { runs } = await start();
      await kill(runs, 'a', 't1');
      expect(await runs.park(hold('a'), 't1')).toBe(true);
      expect((await runs.list('job')).runs).toMatchObject([{ state: 'parked' }]);
      await runs.claim(hold('a', 't2'), 't1');
      expect([await runs.drop(hold('a'), 't2'), await runs.park(hold('a'), 't2')]).toEqual([false, false]);
      await runs.fail(hold('a', 't2'), { ...FAILURE, stage: undefined, transient: false });
      expect(await runs.read(hold('a'))).not.toHaveProperty('stage');
      expect([await runs.drop(hold('a'), 't1'), await runs.drop(hold('a'), 't2')]).toEqual([false, true]);
      expect([await runs.read(hold('a')), await runs.values(hold('a'))]).toEqual([undefined, undefined]);
      expect((await runs.queues()).queues).toEqual([]);
    });

    test('lists in pages, oldest first, even if entries go in between', async () => {
      const { runs } = await start();
      const ids = Array.from({ length: PAGE_SIZE + 2 }, (_, n) => `id ${n}`);
      for (const id of ids) await kill(runs, id, 't');
      const first = await runs.list('job');
      await runs.drop(first.runs.at(-1), 't');
      const second = await runs.list('job', first.next);
      expect([...first.runs, ...second.runs].map(({ id }) => id)).toEqual(ids);
      expect(second.next).toBeUndefined();
    });

    test('names and ids are only text', async () => {
      const { runs, open } = await start();
      const pairs = [
        ['a:b', 'c'],
        ['a', 'b:c'],
        ['A', '{"; DROP TABLE runs; --\\ 日本 🙂'],
        ['007', '1e3'],
      ];
      for (const [name, id] of pairs) await kill(runs, id, 't', 60_000, name);
      for (const [name, id] of pairs) expect((await runs.list(name)).runs).toMatchObject([{ name, id }]);
      const { store, queues } = await runs.queues();
      expect(queues.map(({ name, depth }) => `${name} ${depth}`).sort()).toEqual(['007 1', 'A 1', 'a 1', 'a:b 1']);
      expect((await (await open()).runs.queues()).store).toBe(store);
    });

    test('a newer format is refused untouched, even by a store that was already open', async () => {
      const { runs, open, makeNewer, snapshot } = await start();
      await runs.create(hold('a', 't', 1), 'in');
      await makeNewer();
      const before = await snapshot();
      const refusal = /in format 2, and this release of ratewatch reads format 1/;
      await expect(open()).rejects.toThrow(refusal);
      await expect(runs.create(hold('b', 't'), 'in')).rejects.toThrow(refusal);
      await expect(runs.list('job')).rejects.toThrow(refusal);
      expect(await snapshot()).toEqual(before);
    });
  });

  describe(`${title}: cache`, () => {
    const valuesOf = (cache, keys, name = 'c') => Promise.all(keys.map(async (k) => (await cache.get(name, k))?.value));

    test('gives an entry with its age, under its own name, until it expires', async () => {
      const { cache } = await start();
      await cache.put('c', { key: 'long', value: 'é' }, BOUNDS);
      await cache.put('c', { key: 'short', value: 'x' }, { ...BOUNDS, keepMs: 20 });
      await eventually(async () => expect(await cache.get('c', 'short')).toBeUndefined());
      const { value, ageMs } = await cache.get('c', 'long');
      expect(value).toBe('é');
      expect(ageMs).toBeGreaterThanOrEqual(19);
      expect(ageMs).toBeLessThan(BOUNDS.keepMs);
      expect(await cache.get('other', 'long')).toBeUndefined();
    });

    test('lets the oldest go past either bound, and counts a rewritten entry once', async () => {
      const { cache } = await start();
      await cache.put('other', { key: 'a', value: 'kept' }, BOUNDS);
      for (const key of 'abcaaad') await cache.put('c', { key, value: key }, { ...BOUNDS, maxEntries: 3 });
      expect(await valuesOf(cache, [...'abcd'])).toEqual(['a', undefined, 'c', 'd']);
      await cache.put('c', { key: 'e', value: 'éé', embedding: '12345' }, { ...BOUNDS, maxBytes: 10 });
      expect(await valuesOf(cache, [...'acde'])).toEqual([undefined, undefined, 'd', 'éé']);
      expect(await valuesOf(cache, ['a'], 'other')).toEqual(['kept']);
    });

    test('gives the embeddings written since a given one', async () => {
      const { cache } = await start();
      await Promise.all([...'abc'].map((key) => cache.put('c', { key, value: 'v', embedding: `e${key}` }, BOUNDS)));
      const all = await cache.embeddings('c', 0);
      expect(all.map(({ embedding }) => embedding)).toEqual(['ea', 'eb', 'ec']);
      await cache.put('c', { key: 'a', value: 'v' }, BOUNDS);
      expect(await cache.embeddings('c', all[1].sequence)).toMatchObject([{ key: 'c' }, { key: 'a', embedding: '' }]);
    });
  });
}
