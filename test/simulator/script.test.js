import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startSimulator } from '../../dist/entries/testing.js';
import { ROOT, runApp } from '../support/run-app.js';
import { simulatorForTest } from '../support/simulator.js';
import { exchange, GREETING, post, promptOf } from './support.js';

const said = async (simulator, question) =>
  JSON.parse((await exchange(simulator, question)).text).choices[0].message.content;

test('replies are played in order, each to the requests that match it', async () => {
  const simulator = await simulatorForTest();
  simulator.script('cats', { text: 'one', times: 2 }, { text: 'two' });
  simulator.script({ model: 'big-*', provider: 'groq' }, ({ model }) => ({ text: model }));
  const questions = [
    { prompt: 'On cats?' },
    { model: 'big-1' },
    { model: 'big-1', provider: 'groq' },
    ...Array.from({ length: 3 }, () => ({ prompt: 'cats' })),
  ];
  const answers = [];
  for (const question of questions) answers.push(await said(simulator, question));
  expect(answers).toEqual(['one', GREETING, 'big-1', 'one', 'two', GREETING]);

  simulator.script({}, { text: 'never', times: Infinity });
  simulator.clearScript();
  expect(await said(simulator)).toBe(GREETING);
});

test('a function can pick each reply, and its faults come back as a 400', async () => {
  const simulator = await simulatorForTest({ reply: async ({ prompt }) => JSON.parse(prompt) });
  expect(await said(simulator, { prompt: '{"text":"picked"}' })).toBe('picked');
  expect(await exchange(simulator, { prompt: '{"txt":1}' })).toMatchObject({
    status: 400,
    text: expect.stringContaining('txt'),
  });
  expect(await exchange(simulator, { prompt: '{' })).toMatchObject({
    status: 400,
    text: expect.stringContaining('SyntaxError'),
  });
  expect(simulator.totals()).toMatchObject({ statuses: { 200: 1, 400: 2 }, open: 0 });
});

test('the books keep the latest requests, and totals of all', async () => {
  const simulator = await simulatorForTest({ keepRequests: 2, reply: { outputTokens: 3 } });
  simulator.script({ model: 'b' }, { overload: true });
  for (const model of ['a', 'a', 'b', 'b']) await exchange(simulator, { model, prompt: promptOf(10) });
  expect(simulator.requests.map(({ id, status }) => [id, status])).toEqual([
    [3, 503],
    [4, 200],
  ]);
  expect(simulator.seen({ model: 'a' })).toEqual([]);
  expect(simulator.totals()).toMatchObject({ requests: 4, inputTokens: 30, outputTokens: 9, peakOpen: 1 });
  expect(simulator.totalsByModel()).toMatchObject({
    a: { statuses: { 200: 2 } },
    b: { statuses: { 200: 1, 503: 1 }, inputTokens: 10 },
  });
  expect((await simulator.waitFor({ model: 'b' }, 2)).id).toBe(4);
});

test('tokens can be counted in another way', async () => {
  const simulator = await simulatorForTest({ countTokens: (text) => text.split(' ').length });
  await exchange(simulator, { prompt: 'three longish words' });
  expect(simulator.totals()).toMatchObject({ inputTokens: 3, outputTokens: 4 });
});

test('wrong options and replies are refused by name', async () => {
  await expect(startSimulator({ windowMS: 5 })).rejects.toThrow(/options: .*"windowMS"/);
  await expect(startSimulator({ limits: { rpm: -1 } })).rejects.toThrow(/limits: 0\.rpm: /);
  await expect(startSimulator({ now: 5 })).rejects.toThrow('now: expected a function');
  const simulator = await simulatorForTest();
  expect(() => simulator.script({}, { cut: true })).toThrow(/reply: cut: .*"mid_frame"/);
  expect(() => simulator.script({}, { hang: true, status: 500 })).toThrow('status and hang cannot be combined');
  expect(() => simulator.script({}, { headers: { 'a b': 'c' } })).toThrow(/reply: headers/);
  expect(() => simulator.script({ text: 'a reply, not a match' })).toThrow(/match: .*"text"/);
  expect(() => simulator.script('a match alone')).toThrow('at least one reply');
  await expect(startSimulator({ port: Number(new URL(simulator.url).port) })).rejects.toThrow('EADDRINUSE');
});

test('requests that it cannot serve are told why', async () => {
  const simulator = await simulatorForTest();
  const send = async (path, body) => {
    const response = await fetch(simulator.url + path, { method: 'POST', body });
    return [response.status, (await response.json()).error.message];
  };
  expect(await send('/v1/files', '{}')).toEqual([404, 'The simulator does not serve POST /v1/files.']);
  expect(await send('/v1/messages', '{')).toEqual([400, 'The body is not a JSON object.']);
  expect(await send('/v1/messages', '{}')).toEqual([400, 'The request names no model.']);
  const nested = `{"model":"m","messages":${'['.repeat(50)}${']'.repeat(50)}}`;
  expect(await send('/v1/messages', nested)).toEqual([400, expect.stringContaining('nested')]);
});

test('closing breaks what is open', async () => {
  const simulator = await simulatorForTest({ reply: { delayMs: 3_600_000 } });
  const failed = expect(post(simulator)).rejects.toThrow('fetch failed');
  await simulator.waitFor({});
  await simulator.close();
  await failed;
});

test("the manual's first example runs, and its process ends by itself", async () => {
  const [, source] = /```js\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/testing.md'), 'utf8'));
  expect(await runApp({ source, preload: null })).toMatchObject({ code: 0, stdout: "Paris\n{ '200': 1, '429': 2 }\n" });
});
