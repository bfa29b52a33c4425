import { expect, test } from 'vitest';
import { startApp } from '../support/run-app.js';
import { simulatorForTest } from '../support/simulator.js';
import { appSource, finishedWithResult, runProtected, startProtected } from './protected-app.js';

const ANSWER = 'Hello from the simulator.';
const kindsOf = (anomalies) => anomalies.map(({ kind, severity }) => `${kind} ${severity}`).sort();

test('a cold burst learns its limits from the first answer, and none of it is refused', async () => {
  const limits = [{ model: 'fixed', rpm: 20, refill: 'fixed' }, { provider: 'anthropic', rpm: 20 }, { tpm: 5000 }];
  const simulator = await simulatorForTest({ windowMs: 1500, limits });
  const run = await runProtected(
    simulator,
    {},
    `
    const [openai, anthropic] = [await open('openai'), await open('anthropic')];
    const burst = (client, model) => times(40, () => client.ask({ model, prompt: 'word '.repeat(200), maxTokens: 50 }));
    return (await Promise.all([burst(openai, 'tokens'), burst(openai, 'fixed'), burst(anthropic, 'claude')])).flat();`,
  );
  expect(run.result).toEqual(Array(120).fill(ANSWER));
  expect(simulator.totals().statuses).toEqual({ 200: 120 });
  expect(
    run
      .actions('admitted')
      .map((event) => event.callId)
      .sort(),
  ).toEqual(run.calls.map(({ call }) => call.id).sort());
  expect(run.anomalies).toEqual([]);
});

test('a wait does not run the timer of openai, Anthropic, Groq or Bedrock, and is the deadline elsewhere', async () => {
  const simulator = await simulatorForTest();
  simulator.script({ prompt: 'wrong' }, { status: 400, times: Infinity });
  const run = await runProtected(
    simulator,
    { limits: [{ concurrency: 1 }] },
    `
    const names = ['openai', 'openai-v4', 'anthropic', 'groq', 'bedrock', 'gemini', 'fetch'];
    const clients = await Promise.all(names.map((name) => open(name, { timeoutMs: 3000 })));
    for (const [index, model] of names.entries()) await clients[index].ask({ model });
    const slots = await Promise.all(names.map((model) => budget.acquire({ model })));
    const outcomes = names.map((model, index) => outcomeOf(() => clients[index].ask({ model })));
    outcomes.push(outcomeOf(() => clients[0].ask({ model: 'openai', prompt: 'wrong' })));
    await sleep(3500);
    for (const slot of slots) slot.release();
    return (await Promise.all(outcomes)).map(({ value, thrown }) => value ?? thrown);`,
  );
  expect(run.result).toEqual([...Array(5).fill(ANSWER), 'DOMException', 'DOMException', 'BadRequestError']);
  expect(kindsOf(run.anomalies)).toEqual(Array(2).fill('masked_rate_limit error'));
  const waited = run.actions('admitted').filter((event) => event.waitedMs > 3000);
  expect(waited).toHaveLength(6);
  for (const { callId, at } of waited) {
    expect(run.calls.find(({ call }) => call.id === callId).call.startedAt).toBeGreaterThanOrEqual(at);
  }
});

test('priority comes from the nearest scope or from the settings of its agent', async () => {
  const simulator = await simulatorForTest();
  const settings = { limits: [{ concurrency: 1 }], agents: { urgent: { priority: 'high' } } };
  await runProtected(
    simulator,
    settings,
    `
    const client = await open('fetch');
    const ask = (prompt) => client.ask({ prompt });
    await ask('first');
    const slot = await budget.acquire({ model: 'test-model' });
    const calls = [
      pipeline('batch', { priority: 'low' }, () => step('any', () => ask('inherited low'))),
      agent('urgent', () => step('later', { priority: 'low' }, () => ask('own low'))),
      ask('normal'),
      pipeline('batch', { priority: 'low' }, () => agent('urgent', () => ask('set high'))),
      step('now', { priority: 'high' }, () => ask('own high')),
    ];
    await sleep(1);
    slot.release();
    await Promise.all(calls);`,
  );
  expect(simulator.requests.map(({ prompt }) => prompt)).toEqual([
    'first',
    'set high',
    'own high',
    'normal',
    'inherited low',
    'own low',
  ]);
});

test('a cold burst keeps its order and priorities when the first answer names its account', async () => {
  const simulator = await simulatorForTest({ limits: { rpm: 6, refill: 'fixed' } });
  await runProtected(
    simulator,
    { protection: { maxWaitMs: 4000 } },
    `
    const client = await open('fetch');
    const priorityOf = (index) => (index === 15 ? 'high' : 'normal');
    await times(30, (index) => outcomeOf(() => step('any', { priority: priorityOf(index) }, () => client.ask({ prompt: '' + index }))));`,
  );
  expect(simulator.requests.map(({ prompt }) => Number(prompt)).sort((a, b) => a - b)).toEqual([0, 1, 2, 3, 4, 15]);
});

test('waits are bounded by agent, by the length of the line, by a daily limit and by the signal', async () => {
  const simulator = await simulatorForTest();
  const settings = {
    limits: [
      { model: 'daily', rpd: 1 },
      { model: 'typo-*', rpm: 5 },
      { model: 'test-model', rpm: 1 },
    ],
    protection: { maxWaiting: 20 },
    agents: { hurried: { maxWaitMs: 20 } },
  };
  const run = await runProtected(
    simulator,
    settings,
    `
    const client = await open('openai');
    await client.ask();
    await client.ask({ model: 'daily' });
    const daily = await outcomeOf(() => client.ask({ model: 'daily' }));
    const hurried = await outcomeOf(() => agent('hurried', () => step('think', () => client.ask())));
    const stop = new AbortController();
    const waiting = Array.from({ length: 21 }, () => outcomeOf(() => client.ask({ signal: stop.signal })));
    const extra = await Promise.race(waiting);
    await sleep(10);
    stop.abort();
    return { daily, hurried, extra, first: await waiting[0] };`,
  );
  const { daily, hurried, extra, first } = run.result;
  expect(daily.ours).toMatchObject({ limit: 'requests', failure: { class: 'quota_exhausted' } });
  expect(hurried.ours).toMatchObject({
    reason: 'wait_too_long',
    limit: 'requests',
    agent: 'hurried',
    step: 'think',
    attempts: 0,
  });
  expect(hurried.ours.retryAt).toBeGreaterThan(simulator.requests[0].at + 59_000);
  expect([extra.ours.reason, first.thrown]).toEqual(['line_full', 'APIUserAbortError']);
  expect(simulator.totals().requests).toBe(2);
  expect(kindsOf(run.anomalies)).toEqual([...Array(20).fill('masked_rate_limit warning'), 'quota_exhausted error']);
  expect(run.stderr.match(/limits\[\d\].* has applied to no request/g)).toEqual([expect.stringContaining('typo-*')]);
});

test('a 429 pauses its pool, with the models grouped in it, and no other', async () => {
  const simulator = await simulatorForTest();
  simulator.script({ model: 'large-1' }, { rateLimit: 'requests', retryAfterMs: 3_000_000 });
  const run = await runProtected(
    simulator,
    { limits: [{ model: 'large-*', group: 'large' }] },
    `
    const client = await open('openai');
    const outcomes = [];
    for (const model of ['large-1', 'large-2', 'small']) outcomes.push(await outcomeOf(() => client.ask({ model })));
    return outcomes.map(({ value, ours }) => value ?? ours.reason);`,
  );
  expect(run.result).toEqual(['retry_wait_spent', 'wait_too_long', ANSWER]);
  expect(simulator.totals().requests).toBe(2);
});

test('a slot comes back after a break, an unread body or a refused connection', async () => {
  const simulator = await simulatorForTest({ reply: { chunks: 50, chunkDelayMs: 1 } });
  simulator.script('reset', { reset: true });
  const run = await runProtected(
    simulator,
    { limits: [{ concurrency: 1 }], protection: { maxRetries: 0 } },
    `
    const client = await open('openai');
    await client.ask();
    for await (const piece of await client.stream()) break;
    const unread = await client.sdk.chat.completions.create({ model: 'test-model', messages: [] }).asResponse();
    const { ours } = await outcomeOf(() => client.ask({ prompt: 'reset' }));
    await client.ask();
    return [unread.status, ours.failure.class];`,
  );
  expect(run.result).toEqual([200, 'connection_error']);
});

test('answers that are read only once all have come do not hold the output quota for ever', async () => {
  const simulator = await simulatorForTest({ windowMs: 500, limits: { otpm: 4000, refill: 'fixed' } });
  const hurry = `import timers from 'node:timers';
    const { setTimeout } = timers;
    timers.setTimeout = (task, ms) => setTimeout(task, ms === 30000 ? 50 : ms);`;
  const run = await runProtected(
    simulator,
    { protection: { maxWaitMs: 15_000 } },
    `
    const { sdk } = await open('anthropic');
    const send = (stream) => sdk.messages.create({ model: 'c' + stream, max_tokens: 500, stream, messages: [] });
    const responses = await times(40, (index) => send(index % 2 === 0).asResponse());
    return Promise.all(responses.map(async (response) => (await response.text()).includes('end_turn')));`,
    { env: { NODE_OPTIONS: `--import="data:text/javascript,${encodeURIComponent(hurry)}"` } },
  );
  expect(run.result).toEqual(Array(40).fill(true));
});

test('budget.acquire() shares the limits in the settings, and does nothing without protection', async () => {
  const simulator = await simulatorForTest();
  const body = `
    const take = (inputTokens) => budget.acquire({ model: 'realtime', provider: 'openai', inputTokens, maxWaitMs: 0 });
    const lease = await take(900);
    const full = await outcomeOf(() => take(500));
    lease.release({ inputTokens: 100 });
    (await take(500)).release({ retryAfterMs: 60_000 });
    const [paused, wrong] = [await outcomeOf(() => take(1)), await outcomeOf(() => take(-1))];
    return [full.ours?.limit, paused.ours?.pool, wrong.thrown];`;
  const limits = [{ provider: 'openai', tpm: 1000 }];
  expect((await runProtected(simulator, { limits }, body)).result).toEqual(['tokens', 'openai/realtime', 'TypeError']);
  expect((await runProtected(simulator, { limits, protect: false }, body)).result).toEqual([null, null, 'TypeError']);
});

test('a wrong setting stops a protected start, and names itself', async () => {
  const settings = { protection: { maxRetries: -1 }, agents: { titler: { trim: true } } };
  const { code, stdout, stderr } = await startProtected({ settings, source: 'console.log("ran")' }).finished;
  expect([code, stdout]).toEqual([2, '']);
  expect(stderr).toContain('protection.maxRetries: expected a whole number, 0 or more');
  expect(stderr).toContain('agents.titler: trim needs a maxPromptTokens');
});

test('so does a store whose scheme is mistyped, which would leave the budget unshared', async () => {
  const settings = { store: 'reddis://127.0.0.1:1' };
  const { stdout, stderr } = await startProtected({ settings, source: 'console.log("ran")' }).finished;
  expect([stdout, stderr]).toEqual(['', expect.stringMatching(/^ratewatch: .*a file, or a redis:\/\/.*started\.\n$/)]);
});

test('an app that is only watched loads no gate, and a protected one no tokenizer until it needs one', async () => {
  const simulator = await simulatorForTest();
  const source = appSource(
    simulator,
    `
    await (await open('fetch')).ask({ model: 'gpt-4o' });
    const { Session } = await import('node:inspector');
    const loaded = (pattern) => {
      const session = new Session();
      let found = false;
      session.connect();
      session.on('Debugger.scriptParsed', ({ params }) => (found ||= pattern.test(params.url)));
      session.post('Debugger.enable');
      session.disconnect();
      return found;
    };
    const before = [loaded(/dist.(budget|protection.start)/), loaded(/gpt-tokenizer/)];
    estimateTokens('Hello', { model: 'gpt-4o' });
    return [...before, loaded(/gpt-tokenizer/)];`,
  );
  expect((await finishedWithResult(startApp({ source }))).result).toEqual([false, false, true]);
  expect((await finishedWithResult(startApp({ source, env: { RATEWATCH_PROTECT: '1' } }))).result).toEqual([
    true,
    false,
    true,
  ]);
});

test("one key's exhausted quota refuses that key unsent, and no other", async () => {
  const simulator = await simulatorForTest();
  simulator.script({ prompt: 'spent' }, { quota: 'daily', times: Infinity });
  const names = ['openai', 'anthropic', 'gemini', 'bedrock', 'fetch'];
  const run = await runProtected(
    simulator,
    {},
    `
    return Promise.all(${JSON.stringify(names)}.map(async (model) => {
      const [spent, healthy] = [await open(model, { apiKey: 'tenant-one' }), await open(model, { apiKey: 'tenant-two' })];
      await outcomeOf(() => spent.ask({ model, prompt: 'spent' }));
      const other = await outcomeOf(() => healthy.ask({ model }));
      const again = await outcomeOf(() => spent.ask({ model, prompt: 'spent' }));
      return [other.value, again.ours?.failure.class];
    }));`,
  );
  expect(run.result).toEqual(names.map(() => [ANSWER, 'quota_exhausted']));
  expect(simulator.seen({ prompt: 'spent' })).toHaveLength(names.length);
  expect(JSON.stringify(run.events) + run.stderr).not.toContain('tenant-');
});

test('a new pool that only answers 400 is not tried one request at a time', async () => {
  const simulator = await simulatorForTest();
  simulator.script({ prompt: 'wrong' }, { status: 400, times: Infinity });
  const run = await runProtected(
    simulator,
    {},
    `
    const client = await open('openai');
    await times(24, () => outcomeOf(() => client.ask({ prompt: 'wrong' })));`,
  );
  const openAt = (time) => run.attempts.filter(({ startedAt, endedAt }) => startedAt <= time && time < endedAt).length;
  expect(Math.max(...run.attempts.map(({ startedAt }) => openAt(startedAt)))).toBeGreaterThan(2);
});
