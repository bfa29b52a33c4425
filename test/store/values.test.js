import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decode, encode, fingerprint } from '../../dist/store/values.js';

const copy = (value) => decode(encode(value, 'it'));

test('any plain value comes back as it went in, as text that every store can hold', () => {
  const kinds = { withBigInt: true, withDate: true, withMap: true, withSet: true, withTypedArray: true };
  const key = fc.string({ unit: 'binary' }).filter((name) => name !== '__proto__');
  const anything = fc.anything({ ...kinds, key, stringUnit: 'binary', withSparseArray: true });
  fc.assert(
    fc.property(anything, (value) => {
      expect(copy(value)).toStrictEqual(value);
      expect(encode(value, 'it')).not.toContain('\0');
    }),
    { seed: 7, numRuns: 300 },
  );
});

test('Buffers, half characters and cycles survive, and a view takes nothing of the memory around it', () => {
  const value = { buffers: [Buffer.from('abc'), Buffer.alloc(0)], half: '\ud83d', url: new URL('https://a.example/b') };
  value.self = value;
  expect(copy(value)).toStrictEqual(value);
  expect(encode(value, 'it').isWellFormed()).toBe(true);
  const view = copy(new Uint16Array([1, 2, 3, 4]).subarray(1, 3));
  expect([...new Uint16Array(view.buffer)]).toEqual([2, 3]);
});

test.each(
  [
    [{ a: [Symbol('s')] }, 'at .a[0] is a symbol'],
    [new (class Message {})(), 'it is an instance of Message'],
    [new (class Thread extends Array {})(), 'it is an instance of Thread'],
    [{ tools: new (class Tools extends Map {})() }, 'at .tools is an instance of Tools'],
    [Object.assign(new (class Zoned extends Date {})(), { zone: 'CET' }), 'it is an instance of Zoned'],
    [{ pending: Promise.resolve() }, 'at .pending is an instance of Promise'],
    [JSON.parse('{"__proto__": 1}'), '`__proto__`'],
    [Array.from({ length: 100_000 }).reduce((inner) => [inner], []), 'too deeply nested'],
    ['x'.repeat(64 * 2 ** 20), 'more than 64 MB'],
  ].map(([value, message]) => ({ make: () => value, message })),
)('refuses with $message', ({ make, message }) => {
  expect(() => encode(make(), 'it')).toThrow(message);
});

test('values of another realm, and the dates of a fake clock, are plain data', () => {
  expect(copy(runInNewContext('[new Set([1]), new Uint8Array(1)]'))).toStrictEqual([new Set([1]), new Uint8Array(1)]);
  expect(copy(new (class ClockDate extends Date {})(5))).toStrictEqual(new Date(5));
});

test('bytes of any class are stored as bytes', () => {
  expect(copy(new (class Body extends Uint8Array {})([1, 2]))).toStrictEqual(new Uint8Array([1, 2]));
});

test('a fingerprint ignores the order of properties and nothing else', () => {
  const print = (value) => fingerprint(value, 'it');
  expect(print({ a: 1, b: { c: 2, d: 3 } })).toBe(print({ b: { d: 3, c: 2 }, a: 1 }));
  const unlike = [
    1,
    '1',
    1n,
    [1],
    new Set([1]),
    new Date(1),
    Buffer.from([1]),
    null,
    undefined,
    {},
    new Map(),
    [1, 2],
    [2, 1],
  ];
  expect(new Set(unlike.map(print)).size).toBe(unlike.length);
  expect(() => print(new (class Thread extends Array {})())).toThrow('an instance of Thread');
});
