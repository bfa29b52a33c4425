import { agent, flush, pipeline, step } from 'ratewatch';
import { describe, expect, test } from 'vitest';
import { isEmptyValue } from '../../dist/tracking/empty-value.js';
import { runApp } from '../support/run-app.js';
import { simulatorForTest } from '../support/simulator.js';

test('the exported classes keep their names through the build', async () => {
  const classes = Object.entries(await import('ratewatch')).filter(([name]) => name.endsWith('Error'));
  expect(classes.length).toBeGreaterThan(5);
  expect(classes.map(([, exported]) => exported.name)).toEqual(classes.map(([name]) => name));
});

describe('without the preload', () => {
  test('a scope just runs its function', async () => {
    const promise = Promise.resolve(1);
    expect(pipeline('p', () => agent('a', { priority: 'high' }, () => step('s', () => promise)))).toBe(promise);
    await expect(flush()).resolves.toBeUndefined();
  });

  test.for([
    [() => agent(() => 1), 'a name as its first argument'],
    [() => agent('a', Promise.resolve()), 'a function as its last argument'],
    [() => step('s', { priority: 'urgent' }, () => 1), "priority to be 'high', 'normal' or 'low'"],
    [() => step('s', { priority: null }, () => 1), "priority to be 'high', 'normal' or 'low'"],
    [() => pipeline('p', { stuckMs: 0 }, () => 1), 'stuckMs to be a number'],
  ])('a wrong argument is named', ([use, message]) => expect(use).toThrow(message));
});

test('a scope gives back what its function gives', async () => {
  const app = await runApp({
    source: `
      import assert from 'node:assert/strict';
      import { step } from 'ratewatch';
      const value = {}, error = new RangeError('secret');
      assert.equal(step('sync', () => value), value);
      assert.throws(() => step('throws', () => { throw error; }), (thrown) => thrown === error);
      assert.equal(await step('async', async () => value), value);
      await assert.rejects(step('rejects', () => Promise.reject(error)), (thrown) => thrown === error);
      assert.equal(step('extras', () => Object.assign(Promise.resolve(), { cancel: value })).cancel, value);
      let runs = 0;
      const query = { then: (resolve) => Promise.resolve(++runs).then(resolve) };
      assert.equal(step('lazy', () => query), query);
      assert.equal(runs, 0);
      assert.equal(await query, 1);
      class Tappable extends Promise {}
      assert.ok(step('subclass', () => Tappable.resolve()).then(() => {}) instanceof Tappable);
      await new Promise(setImmediate);
      const bare = { then(resolve) { resolve(value); } };
      assert.equal(await step('bare thenable', () => bare), value);
      await assert.rejects(async () => step('throwing thenable', () => ({ then() { throw error; } })), (thrown) => thrown === error);`,
  });
  expect([app.code, app.stderr]).toEqual([0, '']);
  const ends = app.events.filter((event) => event.type === 'scope_end');
  expect(ends.map(({ scope, result, errorType }) => `${scope.name} ${errorType ?? result}`)).toEqual([
    'sync ok',
    'throws RangeError',
    'async ok',
    'rejects RangeError',
    'extras ok',
    'lazy ok',
    'subclass ok',
    'bare thenable ok',
    'throwing thenable RangeError',
  ]);
});

test.for(['openai', 'bedrock', 'axios'])(
  'under fan-out, each call of %s has the labels of its own scopes',
  async (name) => {
    const simulator = await simulatorForTest({ reply: ({ model }) => ({ delayMs: model.charCodeAt(3) % 7 }) });
    const app = await runApp({
      source: `
      import { agent, pipeline, step } from 'ratewatch';
      import { connect } from '#support/clients.js';
      const client = await connect('${name}', { urls: ${JSON.stringify(simulator.urls)} });
      const each = (names, scope, work) => Promise.all([...names].map((name) => scope(name, () => work(name))));
      await each('pq', pipeline, (p) => each('abcd', agent, (a) => each('stu', step, (s) =>
        client.ask({ model: 'm-' + p + a + s, stream: s === 't' }))));`,
    });
    expect(app.calls).toHaveLength(24);
    for (const { call } of app.calls)
      expect(`m-${call.place.pipeline}${call.place.agent}${call.place.step}`).toBe(call.model);
  },
);

test('an empty value is nothing, blank text, or a collection of such', () => {
  const cycle = {};
  cycle.self = cycle;
  const getter = {
    get text() {
      throw new Error('must not run');
    },
  };
  const empty = [undefined, null, '', ' \n', [], {}, new Map(), new Set(), [null], { a: '', b: { c: [] } }];
  const answers = [0, false, 'a', [0], { ok: false }, new Date(), new Map([[1, 2]]), cycle, getter];
  expect(empty.filter((value) => !isEmptyValue(value))).toEqual([]);
  expect(answers.map(isEmptyValue)).toEqual(answers.map(() => false));
});
