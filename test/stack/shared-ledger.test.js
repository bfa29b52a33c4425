import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { PoolBudget } from '../../dist/budget/pool-budget.js';
import { SharedKeeper } from '../../dist/protection/shared-keeper.js';
import { systemClock } from '../../dist/protection/system-clock.js';
import { RedisConnection } from '../../dist/store/redis-connection.js';
import { RedisLedgers } from '../../dist/store/redis-ledgers.js';
import { freePort, startRedis } from '../support/redis-server.js';

const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 20 });
/** Nothing comes back within a test, so the counts do not depend on its speed. */
const slowLimit = (limit) => ({ limits: [{ kind: 'requests', limit, windowMs: 1_800_000 }] });

async function redisFor(options) {
  const redis = await startRedis(options);
  onTestFinished(() => redis.stop());
  return redis;
}

/** Stands for one process: its own connection, keeper and line. */
function member(redis, rules, clock = systemClock) {
  const connection = new RedisConnection(redis.url);
  const self = { connection, leases: [], notices: [], withdrawals: [] };
  const listener = { lost: () => self.notices.push('lost'), resumed: () => self.notices.push('resumed') };
  const keeper = new SharedKeeper('pool', new RedisLedgers(connection), clock, listener);
  const budget = new PoolBudget(clock, { ...rules, keeper });
  self.ask = (count, priority) => {
    const request = { charge: { requests: 1 }, priority, admit: (lease) => self.leases.push(lease) };
    while (count-- > 0) self.withdrawals.push(budget.request(request));
  };
  /** Resolves once the line has stopped at an obstacle. */
  self.blocked = () => until(() => expect(keeper.peek().ledger.holders[keeper.id]?.claim).toBeDefined());
  onTestFinished(() => self.withdrawals.forEach((withdraw) => withdraw()));
  return self;
}

const total = (members) => members.reduce((sum, one) => sum + one.leases.length, 0);

describe('a ledger in Redis', () => {
  test('holds one limit for all, on its own clock, on a cluster node too', async () => {
    const redis = await redisFor({ args: ['--cluster-enabled', 'yes', '--cluster-port', String(await freePort())] });
    const admin = new RedisConnection(redis.url);
    await admin.run((client) => client.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16383));
    await until(async () => expect(await admin.run((client) => client.call('CLUSTER', 'INFO'))).toContain('state:ok'));
    const hoursOff = (hours) => ({ ...systemClock, now: () => systemClock.now() + hours * 3_600_000 });
    const members = [-2, 0, 2, 5].map((hours) => member(redis, slowLimit(100), hoursOff(hours)));
    for (const one of members) one.ask(110);
    await until(() => expect(total(members)).toBeGreaterThanOrEqual(97));
    await Promise.all(members.map((one) => one.blocked()));
    expect(total(members)).toBeLessThanOrEqual(100);
    expect(members.flatMap((one) => one.notices)).toEqual([]);
  });

  test('gives a freed slot to the highest priority of any process', async () => {
    const redis = await redisFor();
    const [busy, urgent] = [member(redis, { concurrency: 1 }), member(redis, { concurrency: 1 })];
    busy.ask(5);
    await busy.blocked();
    urgent.ask(1, 'high');
    await urgent.blocked();
    busy.leases[0].release();
    await until(() => expect(total([busy, urgent])).toBe(2));
    expect(urgent.leases).toHaveLength(1);
  });

  // A killed Redis forgets all, and is filled again by the first to return. A frozen one knows more than that process.
  test.each([
    ['kill', 3],
    ['freeze', 0],
  ])('after a %s, each keeps to its share until sharing resumes', async (fault, returning) => {
    const redis = await redisFor();
    const members = [1, 2, 3, 4].map(() => member(redis, slowLimit(100)));
    for (const [index, one] of [...members, ...members].entries()) {
      one.ask(1);
      await until(() => expect(total(members)).toBe(index + 1));
    }
    await redis[fault]();
    const [first, second] = [members[returning], members[1]];
    first.ask(100);
    await until(() => expect(first.notices).toEqual(['lost']));
    await first.blocked();
    const lastSeenUsed = 5 + returning;
    expect(first.leases).toHaveLength(2 + Math.floor((100 - lastSeenUsed) / 4));

    await (fault === 'kill' ? redis.start() : redis.thaw());
    await until(() => expect(first.notices).toEqual(['lost', 'resumed']));
    second.ask(100);
    await second.blocked();
    expect(total(members)).toBeLessThanOrEqual(100);
  });
});
