import { describe, expect, test } from 'vitest';
import { simulatorForTest } from '../support/simulator.js';
import { runProtected } from './protected-app.js';

const ANSWER = 'Hello from the simulator.';
const limited = (retryAfterMs, times = 1) => ({ rateLimit: 'requests', retryAfterMs, times });

describe('retries', () => {
  test("never come before the provider's wait, in whatever form it is given", async () => {
    const simulator = await simulatorForTest();
    const refusal = (headers) => ({ raw: { status: 429, headers, body: '{}' } });
    let date;
    simulator.script({ model: 'ms' }, refusal({ 'retry-after-ms': '1500' }));
    simulator.script({ model: 'seconds' }, refusal({ 'retry-after': '1.5' }));
    simulator.script({ model: 'date' }, () =>
      refusal({ 'retry-after': (date = new Date(Date.now() + 2600).toUTCString()) }),
    );
    simulator.script({ model: 'body' }, limited(1500));
    await runProtected(
      simulator,
      { protection: { pacing: false } },
      `
      const [plain, gemini] = [await open('fetch'), await open('gemini')];
      await Promise.all([...['ms', 'seconds', 'date'].map((model) => plain.ask({ model })), gemini.ask({ model: 'body' })]);`,
    );
    for (const model of ['ms', 'seconds', 'date', 'body']) {
      const [first, second] = simulator.seen({ model });
      expect(second.at - first.at, model).toBeGreaterThanOrEqual(1500);
    }
    expect(simulator.seen({ model: 'date' })[1].at).toBeGreaterThanOrEqual(Date.parse(date) - 5);
  });

  test("are drawn from the run's budget, which a wide run spends once and a long one earns back", async () => {
    const simulator = await simulatorForTest();
    simulator.script('twice', limited(5, 2), {}, limited(5, 2));
    for (let index = 0; index < 10; index++) simulator.script(`wide ${index}`, limited(1000));
    for (let index = 0; index < 5; index++) simulator.script(`long ${index}`, limited(5));
    const run = await runProtected(
      simulator,
      { protection: { pacing: false } },
      `
      const client = await open('openai');
      const ask = (prompt) => client.ask({ prompt });
      const spent = await outcomeOf(() => pipeline('short', () => agent('writer', async () => {
        await ask('twice');
        await step('again', () => ask('twice'));
      })));
      await pipeline('wide', () => times(10, (index) => ask('wide ' + index)));
      await pipeline('long', async () => {
        for (let index = 0; index < 5; index++) await ask('long ' + index).then(() => times(10, () => ask('easy')));
      });
      return spent;`,
    );
    expect(run.result).toMatchObject({
      thrown: 'RetryBudgetError',
      cause: 'RateLimitError',
      ours: {
        reason: 'retries_spent',
        limit: 'requests',
        agent: 'writer',
        step: 'again',
        attempts: 2,
        retryAfterMs: 5,
      },
    });
    expect(run.result.ours.pool).toBe(run.attempts[0].pool);
    expect([run.actions('retry').length, run.actions('retry_refused').length]).toEqual([3 + 10 + 5, 1]);
  });

  test("count an SDK's own retries, and leave alone a client or a provider that forbids them", async () => {
    const simulator = await simulatorForTest();
    const always = (model, reply) => simulator.script({ model }, { ...reply, times: Infinity });
    always('hangs', { hang: true });
    always('eager-*', limited(5));
    always('forbidden', { status: 503, headers: { 'x-should-retry': 'false' } });
    always('large', { tooLarge: 'limit' });
    always('unauthorised', { status: 401 });
    const run = await runProtected(
      simulator,
      { protection: { maxRetries: 1 } },
      `
      const ask = async (name, model, options) => (await outcomeOf(async () => (await open(name, options)).ask({ model }))).thrown;
      for (const name of ['openai', 'gemini', 'mistral', 'bedrock']) await open(name);
      return Promise.all([
        ask('openai', 'hangs', { timeoutMs: 1500, maxRetries: 9 }),
        ...['openai', 'gemini', 'bedrock', 'mistral', 'cohere'].map((name) => ask(name, 'eager-' + name, { maxRetries: 2 })),
        ask('openai', 'eager-none', { maxRetries: 0 }),
        ...['forbidden', 'large', 'unauthorised'].map((model) => ask('openai', model)),
      ]);`,
    );
    const refused = ['RateLimitError', 'InternalServerError', 'RateLimitError', 'AuthenticationError'];
    expect(run.result).toEqual([...Array(5).fill('RetryBudgetError'), 'CohereError', ...refused]);
    for (const [model, { requests }] of Object.entries(simulator.totalsByModel())) {
      expect(requests, model).toBe(/hangs|eager-(?!none)/.test(model) ? 2 : 1);
    }
  });
});

describe('prompts', () => {
  test('one that surely cannot fit the pool is refused unsent, and a doubtful one is sent', async () => {
    const simulator = await simulatorForTest({ limits: { tpm: 1000 } });
    const run = await runProtected(
      simulator,
      {},
      `
      const client = await open('openai');
      const ask = (words) => outcomeOf(() => client.ask({ prompt: 'word '.repeat(words) }));
      return Promise.all([ask(1), ask(5000), ask(900), ask(1)]);`,
    );
    expect(run.result).toMatchObject([
      { value: ANSWER },
      { thrown: 'PromptTooLargeError', ours: { maxTokens: 1000, failure: { limit: 'tokens' } } },
      { thrown: 'RateLimitError' },
      { value: ANSWER },
    ]);
    expect(simulator.totals().requests).toBe(3);
    expect(run.anomalies.map(({ kind }) => kind)).toEqual(['oversized_prompt', 'oversized_prompt']);
  });

  test('are trimmed for the agent that asks for it, and for no other', async () => {
    const simulator = await simulatorForTest();
    const run = await runProtected(
      simulator,
      { agents: { brief: { maxPromptTokens: 50, trim: true } } },
      `
      const turns = [['user', 'word '.repeat(100)], ['assistant', 'Yes.'], ['user', 'And now?']];
      const messages = (content) => turns.map(([role, text]) => ({ role, content: content(text) }));
      const chat = { model: 'gpt-4o', messages: [{ role: 'system', content: 'Be brief.' }, ...messages(String)] };
      const [openai, old, axios, bedrock] = await Promise.all(['openai', 'openai-v4', 'axios', 'bedrock'].map((name) => open(name)));
      const { ConverseCommand } = await import('@aws-sdk/client-bedrock-runtime');
      await agent('brief', async () => {
        for (const { sdk } of [openai, old]) await sdk.chat.completions.create(chat);
        await axios.sdk.post(urls.openai + '/chat/completions', chat, { proxy: false });
        const converse = { modelId: 'nova', system: [{ text: 'Be brief.' }], messages: messages((text) => [{ text }]) };
        await bedrock.sdk.send(new ConverseCommand(converse));
      });
      await agent('other', () => openai.sdk.chat.completions.create(chat));`,
    );
    const prompts = simulator.requests.map(({ prompt }) => prompt);
    expect(prompts).toEqual([...Array(4).fill('Be brief.\nAnd now?'), expect.stringContaining('word word')]);
    expect(run.actions('trimmed').map(({ place }) => place.agent)).toEqual(Array(4).fill('brief'));
  });

  test('reported usage calibrates estimateTokens', async () => {
    const simulator = await simulatorForTest({ countTokens: (text) => text.length / 2 });
    const run = await runProtected(
      simulator,
      {},
      `
      const prompt = 'word '.repeat(400);
      await (await open('fetch')).ask({ model: 'house', prompt });
      return estimateTokens({ model: 'house', messages: [{ role: 'user', content: prompt }] });`,
    );
    expect(run.result).toBe(simulator.requests[0].usage.input);
  });
});

test('a fallback model takes over for a limit or a long wait, and for nothing else', async () => {
  const simulator = await simulatorForTest();
  simulator.script({ model: 'spent*' }, { quota: 'spend', times: Infinity });
  simulator.script({ model: 'paused' }, limited(60_000));
  simulator.script({ model: 'brief' }, limited(5));
  simulator.script({ model: 'invalid' }, { status: 400 });
  const models = ['spent', 'spent', 'paused', 'brief', 'invalid', 'slow', 'slow', 'busy'];
  const settings = {
    limits: [
      { model: 'slow', rpm: 1 },
      { model: 'busy', concurrency: 1 },
    ],
    fallbacks: { ...Object.fromEntries(models.map((model) => [model, ['small']])), spent: ['spent-too', 'small'] },
    protection: { fallbackAfterMs: 300 },
  };
  const run = await runProtected(
    simulator,
    settings,
    `
    const client = await open('gemini');
    const outcomes = [];
    await client.ask({ model: 'busy' });
    await budget.acquire({ model: 'busy' });
    for (const model of ${JSON.stringify(models)}) outcomes.push(await outcomeOf(() => client.ask({ model })));
    return outcomes.map(({ thrown }) => thrown ?? 'ok');`,
  );
  expect(run.result).toEqual(models.map((model) => (model === 'invalid' ? 'ApiError' : 'ok')));
  const sent = run.calls.slice(1).map(({ call }) => {
    const attempts = run.attempts.filter((attempt) => attempt.call.id === call.id);
    return `${call.model}: ${attempts.map(({ model = call.model }) => model).join(' ')}`;
  });
  expect(sent).toEqual([
    'spent: spent spent-too small',
    'spent: small',
    'paused: paused small',
    'brief: brief brief',
    'invalid: invalid',
    'slow: slow',
    'slow: small',
    'busy: small',
  ]);
  expect(run.fallbacks.map(({ from, to, reason }) => `${from} ${to} ${reason}`)).toEqual([
    'spent spent-too quota_exhausted',
    'spent-too small quota_exhausted',
    'spent small quota_exhausted',
    ...['paused', 'slow', 'busy'].map((from) => `${from} small rate_limited`),
  ]);
});

test('a call is not moved to a fallback that its prompt cannot fit', async () => {
  const simulator = await simulatorForTest();
  simulator.script({ model: 'paused' }, limited(50));
  simulator.script({ model: 'spent' }, { quota: 'spend' });
  const settings = {
    limits: [{ model: 'tiny', tpm: 100 }],
    fallbacks: { paused: ['tiny'], spent: ['tiny', 'roomy'] },
    protection: { fallbackAfterMs: 10 },
  };
  const run = await runProtected(
    simulator,
    settings,
    `
    const client = await open('openai');
    for (const model of ['paused', 'spent']) await client.ask({ model, prompt: 'word '.repeat(1000) });`,
  );
  expect(simulator.requests.map(({ model }) => model)).toEqual(['paused', 'paused', 'spent', 'roomy']);
  expect(run.fallbacks).toMatchObject([{ from: 'spent', to: 'roomy' }]);
});

test('a signal ends a fetch whose body is still to come', async () => {
  const { result } = await runProtected(
    await simulatorForTest(),
    {},
    `
    const stop = new AbortController();
    const init = { method: 'POST', duplex: 'half', body: new ReadableStream(), signal: stop.signal };
    const response = fetch(urls.openai + '/chat/completions', init);
    stop.abort('given up');
    return response.catch((reason) => reason);`,
  );
  expect(result).toBe('given up');
});

describe('rolling out', () => {
  const settings = {
    limits: [{ model: 'slow', rpm: 1 }],
    agents: { terse: { maxPromptTokens: 10 } },
  };
  const APP = `
    const client = await open('fetch');
    const outcomes = [];
    const note = async (work) => outcomes.push((await outcomeOf(work)).thrown ?? 'ok');
    for (const model of ['slow', 'slow', 'limited', 'spent']) await note(() => client.ask({ model }));
    await note(() => agent('terse', () => client.ask({ prompt: 'word '.repeat(100) })));
    await note(() => client.ask({ model: 'cut', stream: true }));
    return outcomes;`;

  async function run(more) {
    const simulator = await simulatorForTest();
    simulator.script({ model: 'limited' }, limited(5));
    simulator.script({ model: 'spent' }, { quota: 'spend' });
    simulator.script({ model: 'cut' }, { cut: 'clean' });
    return { simulator, ...(await runProtected(simulator, { ...settings, ...more }, APP)) };
  }
  const UNPROTECTED = ['ok', 'ok', 'Error', 'Error', 'ok', 'ok'];

  test('shadow mode changes nothing, and records what protection would have done', async () => {
    const { result, simulator, events, actions, fallbacks } = await run({
      protect: 'shadow',
      fallbacks: { spent: ['small'] },
    });
    expect([result, simulator.totals().requests]).toEqual([UNPROTECTED, 6]);
    const recorded = events.filter(({ type }) => type === 'protection' || type === 'fallback');
    expect(recorded.every(({ shadow, callId }) => shadow && callId)).toBe(true);
    expect(['retry', 'prompt_refused', 'stream_error'].map((action) => actions(action).length)).toEqual([1, 1, 1]);
    expect(actions('admitted').filter(({ waitedMs }) => waitedMs > 10_000)).toMatchObject([{ model: 'slow' }]);
    expect(fallbacks).toMatchObject([{ from: 'spent', to: 'small' }]);
  });

  test.each([
    ['pacing', 1, 'RetryBudgetError'],
    ['retries', 2, 'ok'],
    ['promptChecks', 4, 'PromptTooLargeError'],
    ['streamErrors', 5, 'TruncatedStreamError'],
  ])('%s works with the other parts switched off', async (part, index, outcome) => {
    const off = { pacing: false, retries: false, promptChecks: false, streamErrors: false };
    const { result } = await run({ protection: { ...off, [part]: true, maxWaitMs: 10 } });
    expect(result).toEqual(UNPROTECTED.with(index, outcome));
  });
});
