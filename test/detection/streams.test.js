import { describe, expect, test } from 'vitest';
import { startApp } from '../support/run-app.js';
import { simulatorForTest } from '../support/simulator.js';

const REPLIES = {
  stall: { stall: true, chunks: 5, after: 1, keepAliveMs: 10 },
  silent: { stall: true, after: 0 },
  whole: { chunks: 20, chunkDelayMs: 20 },
  huge: { chunks: 30_000 },
};

async function start(code, { client = 'openai', ...options } = {}) {
  const simulator = await simulatorForTest({ reply: ({ prompt }) => REPLIES[prompt] ?? {} });
  const source = `
    import { agent, pipeline } from 'ratewatch';
    import { connect } from '#support/clients.js';
    import { placeOf, recorded } from '#support/watching.js';
    const client = await connect('${client}', { urls: ${JSON.stringify(simulator.urls)} });
    const raised = (kind, name) => recorded((event) => event.kind === kind && placeOf(event).agent === name);
    const read = (prompt) => client.ask({ prompt, stream: true });
    ${code}`;
  return { ...startApp({ source, ...options }), simulator };
}

const run = async (...args) => (await start(...args)).finished;
const raised = (app) => app.anomalies.map(({ kind, place }) => `${kind} ${place.agent}`);

describe('a stalled stream', () => {
  const env = { RATEWATCH_STALL_MS: '400' };

  test.for(['openai', 'anthropic', 'gemini', 'bedrock', 'axios'])(
    'is reported while %s waits on keep-alives, but not for a slow reader',
    async (client) => {
      // The slow reader holds its first piece for as long as the other stream takes to stall.
      const app = await run(
        `const slow = (await agent('slow', () => client.stream({ prompt: 'huge' })))[Symbol.asyncIterator]();
        await slow.next();
        agent('waiting', () => read('stall'));
        await raised('stalled_stream', 'waiting');
        await slow.return();
        process.exit(0);`,
        { client, env },
      );
      expect(raised(app)).toEqual(['stalled_stream waiting']);
    },
  );

  test('has five times as long before its first output', async () => {
    const app = await run(
      `agent('thinking', () => read('silent'));
      await raised('stalled_stream', 'thinking');
      process.exit(0);`,
      { env: { RATEWATCH_STALL_MS: '100' } },
    );
    expect(app.anomalies[0].message).toMatch(/has sent no output for 5\d\d ms/);
  });

  test('is not one whose process was frozen, and nor is its pipeline stuck', async () => {
    const deadlineMs = 2000;
    const app = await start(
      `await pipeline('p', async () => {
        let first = true;
        for await (const _ of await client.stream({ prompt: 'held' })) if (first) (first = false), await recorded((event) => event.type === 'status').then(() => console.log('reading'));
      });`,
      { env: { RATEWATCH_STALL_MS: deadlineMs, RATEWATCH_STUCK_MS: deadlineMs } },
    );
    const held = app.simulator.hold('held', { stall: true });
    await app.printed('reading');
    app.child.kill('SIGSTOP');
    // Real time has to pass here, since the freeze is the thing under test.
    await new Promise((resolve) => setTimeout(resolve, deadlineMs * 1.25));
    app.child.kill('SIGCONT');
    held.release();
    const { anomalies, calls } = await app.finished;
    expect([anomalies, calls.map((call) => call.outcome)]).toEqual([[], ['ok']]);
  });
});

test('a long stream that gives output keeps its pipeline from being stuck', async () => {
  // The idle pipeline is the clock: it began later, and is stuck first.
  const app = await start(`
    const steady = pipeline('steady', { stuckMs: 1000 }, async () => {
      for await (const _ of await client.stream({ prompt: 'steady' })) {
        globalThis.idle ??= (globalThis.startIdle(), true);
        if (globalThis.done) break;
      }
    });
    await new Promise((resolve) => (globalThis.startIdle = resolve));
    await pipeline('idle', { stuckMs: 1500 }, () => recorded((event) => event.kind === 'stuck_pipeline'));
    globalThis.done = true;
    await steady;`);
  app.simulator.script('steady', { chunks: 100_000, chunkDelayMs: 5 });
  const { anomalies } = await app.finished;
  expect(anomalies.map(({ kind, place }) => `${kind} ${place.pipeline}`)).toEqual(['stuck_pipeline idle']);
});

describe('an abandoned stream', () => {
  test.for(['openai', 'anthropic', 'gemini', 'fetch'])('of %s is reported at exit', async (client) => {
    const app = await run(
      `await agent('a', async () => (await client.stream({ prompt: 'stall' }), 'done')); process.exit(0);`,
      { client },
    );
    expect(raised(app)).toEqual(['abandoned_stream a']);
  });

  test.for([
    ['never read', ''],
    ['half read', 'await stream[Symbol.asyncIterator]().next();'],
  ])('%s is reported when it is collected', async ([, reading]) => {
    const app = await run(
      `await agent('a', async () => { const stream = await client.stream({ prompt: 'whole' }); ${reading} return 'done'; });
      const collecting = setInterval(gc, 20);
      await raised('abandoned_stream', 'a');
      clearInterval(collecting);`,
      { client: 'fetch', nodeArgs: ['--expose-gc'], env: { RATEWATCH_STUCK_MS: '200' } },
    );
    expect([app.code, raised(app)]).toEqual([0, ['abandoned_stream a']]);
  });

  test('is not one that is being read at shutdown', async () => {
    const app = await run(`
      const between = await agent('between reads', () => client.stream({ prompt: 'huge' }));
      const waiting = (await agent('waiting', () => client.stream({ prompt: 'stall' })))[Symbol.asyncIterator]();
      await waiting.next();
      waiting.next();
      for await (const _ of between) process.exit(0);`);
    expect([raised(app), app.calls.map((call) => call.outcome)]).toEqual([[], ['interrupted', 'interrupted']]);
  });
});
