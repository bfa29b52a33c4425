// `durable`, `checkpoint` and `dlq` with no preload, on whichever store RATEWATCH_STORE names.
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { checkpoint, dlq, durable, fallback } from '../../dist/entries/index.js';
import { currentStore } from '../../dist/store/open.js';
import { deferred, eventually, fail, httpError, thrownBy } from './support.js';

/** Stages that note each time they run, and meet a limit while their name is in `broken`. */
function stagesFor(...broken) {
  const log = { ran: [], broken: new Set(broken) };
  log.work = (name) => async () => {
    log.ran.push(name);
    if (log.broken.has(name)) throw httpError(429);
    return `${name} done`;
  };
  log.stage = (name) => checkpoint(name, log.work(name));
  log.mend = () => (log.broken.clear(), (log.ran.length = 0));
  return log;
}

export function describeDurable() {
  describe('a run', () => {
    test('that fails at stage 4 of 6 is kept, resumes at 4, and then answers from the store', async () => {
      const log = stagesFor('s4');
      const job = durable('six', async (input) => {
        for (let n = 1; n <= 6; n++) await log.stage(`s${n}`);
        return { input };
      });
      await expect(job('doc', { id: 7 })).rejects.toMatchObject({ status: 429 });
      const letter = await dlq.show(7);
      expect(letter).toMatchObject({ name: 'six', id: '7', state: 'waiting', stage: 's4', attempts: 1, input: 'doc' });
      expect(letter.error).toEqual({ reason: 'rate_limited', name: 'Error', status: 429 });
      expect(letter.stages).toEqual([1, 2, 3].map((n) => ({ stage: `s${n}`, result: `s${n} done` })));
      expect(letter.retryAt > letter.failedAt).toBe(true);

      log.mend();
      expect(await job('doc', { id: 7 })).toEqual({ input: 'doc' });
      expect(await job('doc', { id: '7' })).toEqual({ input: 'doc' });
      expect(log.ran).toEqual(['s4', 's5', 's6']);
      expect(await dlq.list({ name: 'six' })).toEqual([]);
    });

    test('keeps its input as it was at the call', async () => {
      const batch = [1, 2, 3];
      const result = durable('batch', (items) => items)(batch);
      batch.length = 0;
      expect(await result).toEqual([1, 2, 3]);
    });

    test('refuses its id to another input, and to a second worker', async () => {
      const [started, gate] = [deferred(), deferred()];
      const job = durable('held', () => (started.resolve(), gate), { leaseMs: 60_000 });
      const first = job({ a: 1, b: new Date(0) }, { id: 'x' });
      await started;
      await expect(job({ b: new Date(0), a: 1 }, { id: 'x' })).rejects.toMatchObject({ name: 'RunHeldError' });
      await expect(job({ a: 2 }, { id: 'x' })).rejects.toMatchObject({ name: 'InputMismatchError' });
      gate.resolve('one');
      expect(await first).toBe('one');
      await expect(job({ a: 2 }, { id: 'x' })).rejects.toMatchObject({ name: 'InputMismatchError' });
    });

    test('renews its lease while a stage is at work', async () => {
      const { runs } = await currentStore();
      const stateNow = async () => (await runs.read({ name: 'beating', id: 'x' })).state;
      const longStage = async () => {
        await sleep(300);
        await eventually(async () => expect(await stateNow()).toBe('running'));
      };
      await durable('beating', () => checkpoint('long', longStage), { leaseMs: 150 })(0, { id: 'x' });
      expect(await stateNow()).toBe('done');
    });

    test('inside another is not held back by the failure of the one before it', async () => {
      const log = stagesFor('one');
      const inner = durable('inner', log.stage);
      const outer = durable('outer', async () => {
        for (const name of ['one', 'two']) await inner(name, { id: name }).catch(() => {});
      });
      await expect(outer()).rejects.toMatchObject({ name: 'IncompleteRunError' });
      expect(await dlq.list({ name: 'inner' })).toMatchObject([{ id: 'one' }]);
    });

    test('can be one of a thousand begun at once', async () => {
      const numbers = [...Array(1000).keys()];
      const job = durable('many', (n) => checkpoint('double', () => n * 2));
      expect(await Promise.all(numbers.map(job))).toEqual(numbers.map((n) => n * 2));
    });

    test('that has been taken over starts no further stage', async () => {
      const ran = [];
      const body = async (_, { attempt }) => {
        if (attempt === 1) await takeOver();
        return checkpoint('spend', () => ran.push(attempt));
      };
      const { runs } = await currentStore();
      const key = { name: 'frozen', id: 'x' };
      const takeOver = async () => {
        const { token } = await runs.read(key);
        await runs.fail({ ...key, token }, { error: '{}', retryAt: 0, transient: false });
        await job('in', { id: 'x' });
      };
      const job = durable('frozen', body);
      await expect(job('in', { id: 'x' })).rejects.toMatchObject({ name: 'RunHeldError' });
      expect(ran).toEqual([2]);
      expect(await dlq.list({ name: 'frozen' })).toEqual([]);
    });

    test('with a value that cannot be stored says where it is, even if the app catches that', async () => {
      const work = vi.fn(() => checkpoint('s', () => ({ list: [new AbortController()] })).catch(() => 'fine'));
      const job = durable('unstorable', work);
      await expect(job({ callback() {} })).rejects.toThrow('the input of unstorable: at .callback is a function');
      expect(work).not.toHaveBeenCalled();
      await expect(job(1)).rejects.toThrow('the stage s: at .list[0] is an instance of AbortController');
      expect(await dlq.list({ name: 'unstorable' })).toMatchObject([{ stage: 's', error: { reason: 'error' } }]);
    });
  });

  describe('stages', () => {
    test('in parallel are stored even when they end after one has failed', async () => {
      const log = stagesFor('quick');
      const slow = () => checkpoint('slow', () => sleep(30).then(log.work('slow')));
      const job = durable('parallel', () => Promise.all([log.stage('quick'), slow()]));
      await thrownBy(job(0, { id: 'x' }));
      log.mend();
      expect(await job(0, { id: 'x' })).toEqual(['quick done', 'slow done']);
      expect(log.ran).toEqual(['quick']);
    });

    test('of one name are told apart in loops, in batches and inside other stages', async () => {
      const log = stagesFor('b2');
      const job = durable('loops', async () => {
        const results = [];
        for (const chapter of 'abc') {
          const pages = () => Promise.all([1, 2, 3].map((n) => checkpoint('page', log.work(chapter + n))));
          results.push(...(await checkpoint('chapter', pages)));
        }
        return results;
      });
      await thrownBy(job(0, { id: 'x' }));
      expect(await dlq.list({ name: 'loops', stage: 'chapter' })).toMatchObject([{ stage: 'chapter#2 > page#2' }]);
      log.mend();
      expect(await job(0, { id: 'x' })).toEqual([...'abc'].flatMap((c) => [1, 2, 3].map((n) => `${c}${n} done`)));
      expect(log.ran).toEqual(['b2', 'c1', 'c2', 'c3']);
    });

    test('whose order hangs on timing need keys, and with them never swap results', async () => {
      const log = stagesFor('late');
      const lanes = (options) => () =>
        Promise.all(
          ['late', 'early'].map(async (item) => {
            await checkpoint('fetch', options(item), () => sleep(item === 'late' ? 30 : 0));
            return checkpoint('ask', options(item), log.work(item));
          }),
        );
      await expect(
        durable(
          'unkeyed',
          lanes(() => ({})),
        )(),
      ).rejects.toThrow('Give each a key');

      const job = durable(
        'keyed',
        lanes((key) => ({ key })),
      );
      await thrownBy(job(0, { id: 'x' }));
      log.mend();
      expect(await job(0, { id: 'x' })).toEqual(['late done', 'early done']);
      expect(log.ran).toEqual(['late']);
    });

    test('that the app retries without a key do not shift the results of later ones', async () => {
      const failures = [new SyntaxError('bad JSON')];
      const job = durable('retried', async (_, { attempt }) => {
        const ask = (item) => checkpoint('ask', () => (failures.length ? Promise.reject(failures.pop()) : item));
        const results = [];
        for (const item of 'ab') results.push(await ask(item).catch(() => ask(item)));
        if (attempt === 1) throw new Error('later');
        return results;
      });
      await thrownBy(job(0, { id: 'x' }));
      expect(await job(0, { id: 'x' })).toEqual(['a', 'b']);
    });

    test.each(
      Object.entries({
        'retried, with stages inside': (item, check) => {
          const outer = () => checkpoint('outer', () => (check(), checkpoint('inner', () => item)));
          return outer().catch(outer);
        },
        'retried in pairs': (item, check) => {
          const pair = async () => {
            const draft = await checkpoint('draft', () => item);
            await checkpoint('check', check);
            return draft;
          };
          return pair().catch(pair);
        },
        skipped: (item, check) =>
          checkpoint('read', check).then(
            () => checkpoint('translate', () => item),
            () => item,
          ),
        'run only after it': (item, check) =>
          checkpoint('large', () => (check(), item)).catch(() => checkpoint('small', () => item)),
      }),
    )('that a caught failure leaves %s never get the result of another item', async (name, handle) => {
      const items = [...'abc'];
      for (const first of items) {
        for (const second of [...items, 'none']) {
          const job = durable(name, async (_, { attempt }) => {
            const failing = new Set([attempt === 1 ? first : second]);
            const results = [];
            for (const item of items) results.push(await handle(item, () => failing.delete(item) && JSON.parse('{')));
            if (attempt === 1) throw new Error('later');
            return results;
          });
          await expect(job(0, { id: first + second })).rejects.toThrow('later');
          expect(await job(0, { id: first + second })).toEqual(items);
        }
      }
    });

    test.each([
      ['that recurs', (page) => page === 2],
      ['before their loop', (page, attempt) => page === 0 && attempt === 1],
    ])('after a caught failure %s are not run again', async (name, isRefused) => {
      const log = stagesFor('last');
      const job = durable(name, async (_, { attempt }) => {
        for (const page of [0, 1, 2, 3]) {
          const work = isRefused(page, attempt) ? fail(httpError(400)) : page ? log.work(page) : () => {};
          await checkpoint(page ? 'page' : 'title', work).catch(() => {});
        }
        await log.stage('last');
      });
      await thrownBy(job(0, { id: 'x' }));
      log.mend();
      await job(0, { id: 'x' });
      expect(log.ran).toEqual(['last']);
    });

    test('never build on a limit that the app swallowed', async () => {
      const log = stagesFor('facts');
      const job = durable('swallowed', async () => {
        const facts = await log.stage('facts').catch(() => null);
        return checkpoint('summary', () => `about ${facts}`).catch(() => 'no summary');
      });
      await expect(job(0, { id: 'x' })).rejects.toMatchObject({ name: 'IncompleteRunError', cause: { status: 429 } });
      const letter = await dlq.show('x', { name: 'swallowed' });
      expect(letter).toMatchObject({ stage: 'facts', error: { reason: 'rate_limited' }, stages: [] });
      log.mend();
      expect(await job(0, { id: 'x' })).toBe('about facts done');
    });

    test('may fail where a fallback, a retry by key or the app deals with it', async () => {
      const log = stagesFor('large', 'flaky');
      const flaky = () => checkpoint('flaky', { key: 1 }, log.work('flaky'));
      const job = durable('handled', async () => [
        await fallback([() => log.stage('large'), () => log.stage('small')]),
        await flaky().catch(() => (log.mend(), flaky())),
        await checkpoint('refused', fail(httpError(400))).catch(() => 'skipped'),
      ]);
      expect(await job()).toEqual(['small done', 'flaky done', 'skipped']);
    });

    test('outside a run just run', async () => {
      expect(await checkpoint('alone', () => 1)).toBe(1);
    });
  });

  describe('dead letters', () => {
    async function fill(name, errors, options) {
      const state = { errors, running: new Set(), overlaps: 0, runs: 0 };
      const job = durable(
        name,
        (id) =>
          checkpoint('work', async () => {
            state.runs++;
            if (state.running.has(id)) state.overlaps++;
            state.running.add(id);
            await sleep(1);
            state.running.delete(id);
            if (state.errors[id]) throw state.errors[id];
          }),
        options,
      );
      for (const id of Object.keys(errors)) await thrownBy(job(id, { id }));
      state.runs = 0;
      return state;
    }
    const ids = async (filter) => (await dlq.list(filter)).map(({ id }) => id);

    test('are filtered, and dropped only when named', async () => {
      const name = 'filters';
      await fill(name, {
        f1: httpError(429, { code: 'insufficient_quota' }),
        f2: new TypeError('bug'),
        f3: httpError(529),
      });
      expect(await ids({ name })).toEqual(['f1', 'f2', 'f3']);
      expect(await ids({ name, limit: 2 })).toEqual(['f1', 'f2']);
      expect(await ids({ name, reason: 'quota_exhausted' })).toEqual(['f1']);
      for (const none of [{ due: true }, { stage: 'wor' }, { state: 'parked' }, { olderThanMs: 3_600_000 }]) {
        expect(await ids({ name, ...none })).toEqual([]);
      }
      expect((await dlq.show('f2')).error).toEqual({ reason: 'error', name: 'TypeError', message: 'bug' });
      await expect(dlq.drop({})).rejects.toThrow('Say which');
      await expect(dlq.drop({ due: null })).rejects.toThrow('due must be');
      await expect(dlq.drop({ id: 'f1' })).rejects.toThrow('no option "id"');
      expect(await dlq.drop({ ids: [] })).toEqual([]);
      expect(await dlq.drop({ name, reason: 'overloaded' })).toMatchObject([{ id: 'f3' }]);
      expect(await ids({ name })).toEqual(['f1', 'f2']);
    });

    test('leave on replay only if they succeed', async () => {
      const state = await fill('replayed', { r1: httpError(429), r2: httpError(429) });
      delete state.errors.r1;
      const onProgress = vi.fn();
      expect(await dlq.replay({ name: 'replayed', onProgress })).toMatchObject({ completed: 1, failed: 1 });
      expect(onProgress).toHaveBeenLastCalledWith(expect.objectContaining({ done: 2, total: 2 }));
      expect(await dlq.list({ name: 'replayed' })).toMatchObject([{ id: 'r2', attempts: 2 }]);
    });

    test('are never run by two replayers', async () => {
      const state = await fill('raced', Object.fromEntries([...'abcdefghijklmnop'].map((id) => [id, httpError(429)])));
      state.errors = { a: httpError(429) };
      const both = await Promise.all([1, 2].map(() => dlq.replay({ name: 'raced' })));
      expect(both[0].completed + both[1].completed).toBe(15);
      expect(state).toMatchObject({ runs: 16, overlaps: 0 });
    });

    test('under a watch outlast a limit, while one with a bug is parked until asked for', async () => {
      const name = 'watched';
      const state = await fill(name, { limited: httpError(429), buggy: new Error('bug') }, { retryDelayMs: 0 });
      const stop = new AbortController();
      const onProgress = ({ entry }) => entry.id === 'limited' && delete state.errors.limited;
      const watching = dlq.replay({ name, watch: true, maxAttempts: 2, signal: stop.signal, onProgress });
      await eventually(async () => expect(await dlq.list({ name })).toMatchObject([{ id: 'buggy', state: 'parked' }]));
      stop.abort();
      expect(await watching).toMatchObject({ completed: 1, failed: 1, parked: 1 });

      state.errors = {};
      expect(await dlq.replay({ name })).toMatchObject({ completed: 0 });
      expect(await dlq.replay({ name, state: 'parked' })).toMatchObject({ completed: 1 });
    });

    test('under a watch do not wait for a slow run of an earlier round', async () => {
      const [started, gate, stop] = [deferred(), deferred(), new AbortController()];
      const replayed = (slow) => slow && (started.resolve(), gate);
      const body = (slow, { attempt }) => (attempt === 1 ? Promise.reject(new Error('once')) : replayed(slow));
      const job = durable('overtaken', body, { retryDelayMs: 0 });
      await thrownBy(job(true, { id: 'slow' }));
      const watching = dlq.replay({ name: 'overtaken', watch: true, signal: stop.signal });
      await started;
      await thrownBy(job(false, { id: 'quick' }));
      await eventually(async () => expect(await ids({ name: 'overtaken' })).toEqual(['slow']));
      stop.abort();
      gate.resolve();
      expect(await watching).toMatchObject({ completed: 2 });
    });

    test('under a watch are not all sent against a limit that is still there', async () => {
      const errors = Object.fromEntries([...'abcdefgh'].map((id) => [id, httpError(429)]));
      const state = await fill('rested', errors, { retryDelayMs: 0 });
      for (const id in errors)
        errors[id] = httpError(429, {
          name: 'RetryBudgetError',
          failure: { class: 'rate_limited' },
          retryAfterMs: 60_000,
        });
      const signal = AbortSignal.timeout(1200);
      await dlq.replay({ name: 'rested', watch: true, concurrency: 1, signal });
      expect(state.runs).toBeLessThanOrEqual(3);
      expect((await dlq.list({ name: 'rested', due: true })).length).toBe(8 - state.runs);
    });
  });
}
