import { expect, onTestFinished, test, vi } from 'vitest';
import { appSource, finishedWithResult, startProtected } from '../protection/protected-app.js';
import { startRedis } from '../support/redis-server.js';
import { simulatorForTest } from '../support/simulator.js';

/** Lets the test say when the app goes on. */
const TOLD = `const told = (marker) => {
  console.log(marker);
  return new Promise((resolve) => process.stdin.once('data', resolve));
};`;

async function setUp(options, limits = []) {
  const redis = await startRedis({ password: 'hunter2' });
  onTestFinished(() => redis.stop());
  const simulator = await simulatorForTest(options);
  const start = (body) =>
    startProtected({ settings: { store: redis.url, limits }, source: appSource(simulator, TOLD + body) });
  return { redis, simulator, start };
}

// Until a response names its account, a process cannot find that account's ledger, so its first request goes unseen.
test.each([
  ['continuous', [{ account: 'main' }], 0],
  ['fixed', [{ account: 'main' }], 0],
  ['fixed', [], 3],
])('four processes that start cold together share one %s limit, with limits %j', async (refill, limits, unseen) => {
  const { simulator, start } = await setUp({ windowMs: 3000, limits: { rpm: 50, refill } }, limits);
  const body = `
    const client = await open('fetch');
    await told('ready');
    return (await times(40, () => client.ask())).length;`;
  const apps = [1, 2, 3, 4].map(() => start(body));
  await Promise.all(apps.map((app) => app.printed('ready')));
  for (const { child } of apps) child.stdin.end('go');
  const runs = await Promise.all(apps.map(finishedWithResult));
  expect(runs.map(({ result }) => result)).toEqual([40, 40, 40, 40]);
  expect(simulator.totals().statuses[429] ?? 0).toBeLessThanOrEqual(unseen);
});

test('a live process keeps its slot for as long as it needs, and a killed one loses it', async () => {
  const { simulator, start } = await setUp({}, [{ concurrency: 1 }]);
  const held = simulator.hold('held');
  const asking = (prompt) =>
    `const client = await open('fetch'); await client.ask(); await told('ready'); return client.ask({ prompt: '${prompt}' });`;
  const [victim, heir] = [start(asking('held')), start(asking('next'))];
  await Promise.all([victim.printed('ready'), heir.printed('ready')]);
  victim.child.stdin.end('go');
  await held.arrived;
  heir.child.stdin.end('go');
  // Longer than a reservation lives without its heartbeat. It runs on Redis's clock, which cannot be faked.
  await new Promise((resolve) => setTimeout(resolve, 12_000));
  expect(simulator.seen('next')).toHaveLength(0);
  victim.child.kill('SIGKILL');
  expect((await finishedWithResult(heir)).result).toBe('Hello from the simulator.');
});

test('calls go on through a restart of Redis, which is reported without its password', async () => {
  const { redis, start } = await setUp({}, [{ rpm: 10_000 }]);
  const app = start(`
    const client = await open('fetch');
    let stopped = false;
    await client.ask();
    void told('shared').then(() => (stopped = true));
    while (!stopped) await client.ask().then(() => sleep(50));
    return 'no call failed';`);
  let stderr = '';
  app.child.stderr.on('data', (chunk) => (stderr += chunk));
  const said = (text) => vi.waitFor(() => expect(stderr).toContain(text), { timeout: 60_000 });
  await app.printed('shared');
  await redis.kill();
  await said('keeps to its last share of the quota');
  await redis.start();
  await said(`the budget is shared through redis://127.0.0.1:${redis.port}/0 again`);
  app.child.stdin.end('stop');
  expect((await finishedWithResult(app)).result).toBe('no call failed');
  expect(stderr).not.toContain('hunter2');
});
