import { expect, onTestFinished, test } from 'vitest';
import { RedisConnection } from '../../dist/store/redis-connection.js';
import { eventually } from '../durable/support.js';
import { freePort, startRedis } from '../support/redis-server.js';
import { runApp } from '../support/run-app.js';

async function startNode() {
  const busPort = await freePort();
  const args = ['--cluster-enabled', 'yes', '--cluster-port', `${busPort}`, '--cluster-announce-ip', '127.0.0.1'];
  const server = await startRedis({ password: 'secret', args });
  onTestFinished(server.stop);
  const connection = new RedisConnection(server.url);
  return { ...server, busPort, call: (...command) => connection.run((redis) => redis.call(...command)) };
}

test('runs and caches work through a node of a cluster that holds none of their keys', async () => {
  const [named, holder] = [await startNode(), await startNode()];
  await named.call('CLUSTER', 'ADDSLOTS', 0);
  await holder.call('CLUSTER', 'ADDSLOTSRANGE', 1, 16383);
  await named.call('CLUSTER', 'MEET', '127.0.0.1', holder.port, holder.busPort);
  for (const node of [named, holder]) {
    await eventually(async () => expect(await node.call('CLUSTER', 'INFO')).toContain('state:ok'));
  }
  const source = `
    import { cached, checkpoint, dlq, durable } from 'ratewatch';
    let calls = 0;
    const ask = cached('ask', () => ++calls);
    const job = durable('job', async (_, { attempt }) => (await checkpoint('ask', ask), attempt > 1 || Promise.reject()));
    await job().catch(() => {});
    console.log((await dlq.replay()).completed, await ask());`;
  const app = await runApp({ source, preload: null, env: { RATEWATCH_STORE: named.url } });
  expect(app).toMatchObject({ code: 0, stdout: '1 1\n', stderr: '' });
  expect(await named.call('DBSIZE')).toBe(0);
});
