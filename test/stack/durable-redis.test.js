import { afterAll, expect, test } from 'vitest';
import { describeDurable } from '../durable/behaviour.js';
import { startRedis } from '../support/redis-server.js';
import { runApp } from '../support/run-app.js';

const server = await startRedis();
process.env.RATEWATCH_STORE = server.url;
afterAll(server.stop);
describeDurable();

test('with the server away, durable fails before it works, cached calls through, and no password shows', async () => {
  const away = await startRedis({ password: 'hunter2' });
  await away.stop();
  const source = `
    import { cached, durable } from 'ratewatch';
    console.log(await durable('job', () => 'ran')().catch((error) => error));
    console.log(await cached('ask', () => 'answered')());`;
  const { code, stdout, stderr } = await runApp({ source, env: { RATEWATCH_STORE: away.url } });
  expect(stdout).toMatch(/^StoreError: Cannot reach redis:.*ECONNREFUSED.*\nanswered\n$/s);
  expect(stderr).toContain('cached is calling through');
  expect(stdout + stderr).not.toContain('hunter2');
  expect(code).toBe(0);
});
