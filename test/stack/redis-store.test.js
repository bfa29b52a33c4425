import { readFileSync } from 'node:fs';
import { Redis } from 'ioredis';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openStore } from '../../dist/store/open.js';
import { describeStore } from '../store/contract.js';
import { expectFormat1Opens } from '../store/format-1/expected.js';
import { startRedis } from '../support/redis-server.js';

async function redisServer(options) {
  const server = await startRedis(options);
  onTestFinished(server.stop);
  return server;
}

async function withClient(url, use) {
  const redis = new Redis(url);
  try {
    return await use(redis);
  } finally {
    redis.disconnect();
  }
}

describeStore('Redis', async () => {
  const { url } = await redisServer();
  return {
    open: () => openStore(url),
    makeNewer: () => withClient(url, (redis) => redis.hset('ratewatch:{runs}:meta', 'format', 2)),
    snapshot: () => withClient(url, async (redis) => /changes_since_last_save:\d+/.exec(await redis.info())[0]),
  };
});

test('leases, stages and dead letters outlast a killed server', async () => {
  const server = await redisServer({ persist: true });
  const { runs } = await openStore(server.url);
  const [held, dying] = [60_000, 300].map((leaseMs) => ({ name: 'job', id: `${leaseMs}`, token: 't', leaseMs }));
  await runs.create(held, 'in');
  await runs.saveStage(held, '[1]', 'one');
  await runs.create(dying, 'in');
  await server.restart();
  await vi.waitFor(async () => expect((await runs.list('job')).runs).toMatchObject([{ id: '300' }]), 30_000);
  expect((await runs.values(held)).stages).toEqual(new Map([['[1]', 'one']]));
  expect(await runs.finish(held, 'out', 1000)).toBe(true);
});

test('a server that is out of memory refuses a run whole', async () => {
  const { url } = await redisServer({ args: ['--maxmemory', '1'] });
  const { runs } = await openStore(url);
  await expect(runs.create({ name: 'job', id: 'a', token: 't', leaseMs: 1000 }, 'in')).rejects.toThrow('OOM');
  expect(await withClient(url, (redis) => redis.dbsize())).toBe(0);
});

test('a store in format 1 opens, and its runs finish', async () => {
  const { url } = await redisServer();
  const commands = readFileSync(new URL('../store/format-1/redis.jsonl', import.meta.url), 'utf8')
    .trimEnd()
    .split('\n');
  await withClient(url, (redis) => Promise.all(commands.map((line) => redis.call(...JSON.parse(line)))));
  await expectFormat1Opens(url);
});
