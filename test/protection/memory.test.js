import { expect, test } from 'vitest';
import { ManualClock } from '../../dist/budget/clock.js';
import { ExpectedReturns } from '../../dist/protection/expected-returns.js';
import { simulatorForTest } from '../support/simulator.js';
import { runProtected } from './protected-app.js';

test('a signal is left with no listener of ours once its call has gone', async () => {
  const { result } = await runProtected(
    await simulatorForTest(),
    {},
    `const { getEventListeners } = await import('node:events');
    const { signal } = new AbortController();
    (await budget.acquire({ model: 'm', signal })).release();
    return getEventListeners(signal, 'abort').length;`,
  );
  expect(result).toBe(0);
});

test.each(['fetch', 'openai'])(
  'shadow mode keeps no prompt of %s for the calls that would be waiting',
  async (name) => {
    const run = await runProtected(
      await simulatorForTest(),
      { protect: 'shadow', limits: [{ rpm: 4 }] },
      `const client = await open('${name}');
    const askWithMegabyte = (index) => client.ask({ model: 'a-model-with-a-long-name', prompt: index + 'word '.repeat(200_000) });
    const used = async () => {
      for (let round = 0; round < 5; round++) await sleep(20).then(() => gc());
      return process.memoryUsage().heapUsed + process.memoryUsage().external;
    };
    await askWithMegabyte(0);
    const before = await used();
    for (let index = 1; index <= 30; index++) await askWithMegabyte(index);
    return ((await used()) - before) / 1e6;`,
      { nodeArgs: ['--expose-gc'] },
    );
    expect(run.actions('admitted').filter(({ waitedMs }) => waitedMs > 1000).length).toBeGreaterThan(20);
    expect(run.result).toBeLessThan(10);
  },
);

test('a call that was given up is let go once its library can no longer come back', () => {
  const clock = new ManualClock();
  const returns = new ExpectedReturns(clock);
  returns.expect('request', 'call');
  clock.advanceTo(60_000);
  returns.expect('request', 'call');
  clock.advanceTo(120_000);
  expect(returns.find('request')).toBe('call');
  clock.runAll();
  expect(returns.empty).toBe(true);
});
