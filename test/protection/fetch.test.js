import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { simulatorForTest } from '../support/simulator.js';
import { runProtected } from './protected-app.js';

test('a held fetch is sent as it was made, though the app has reused its arguments since', async () => {
  const simulator = await simulatorForTest();
  await runProtected(
    simulator,
    {},
    `const url = new URL(urls.openai + '/chat/completions');
    const bytes = Buffer.alloc(100, ' ');
    for (const headers of [{}, new Headers()]) {
      const init = { method: 'POST', headers };
      await times(2, (index) => {
        const body = JSON.stringify({ model: 'm', messages: [{ role: 'user', content: 'user' + index }] });
        bytes.write(body);
        init.body = headers.set ? bytes : body;
        if (headers.set) headers.set('x-user', index);
        else headers['x-user'] = index;
        return fetch(url, init).then((response) => response.json());
      });
    }`,
  );
  const sent = simulator.requests.map(({ headers, rawBody }) => `${headers['x-user']} ${/user\d/.exec(rawBody)}`);
  expect(sent.sort()).toEqual(['0 user0', '0 user0', '1 user1', '1 user1']);
});

test('an error whose body never ends is retried, and does not keep the process alive', async () => {
  let requests = 0;
  const server = createServer((_, response) => {
    if (++requests === 1) response.writeHead(429, { 'retry-after-ms': 10 }).write('{');
    else response.writeHead(400).end('{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { result } = await runProtected(
    { urls: { openai: `http://127.0.0.1:${server.address().port}/v1` } },
    {},
    `const body = JSON.stringify({ model: 'm', messages: [] });
    return (await fetch(urls.openai + '/chat/completions', { method: 'POST', body })).status;`,
  );
  expect(result).toBe(400);
});

test("the answer that a client's own fetch gets by retrying is not asked for again", async () => {
  const simulator = await simulatorForTest();
  simulator.script('once', { status: 503 });
  await runProtected(
    simulator,
    {},
    `const { default: OpenAI } = await import('openai');
    const again = async (...args) => {
      const first = await fetch(...args);
      return first.ok ? first : (await first.text(), fetch(...args));
    };
    const client = new OpenAI({ baseURL: urls.openai, apiKey: 'key', fetch: again });
    await client.chat.completions.create({ model: 'm', messages: [{ role: 'user', content: 'once' }] });`,
  );
  expect(simulator.requests).toHaveLength(2);
});

test('an equal request after a refused call of a framework is not refused for ever', async () => {
  const simulator = await simulatorForTest();
  simulator.script('busy', { rateLimit: 'requests', retryAfterMs: 1, times: 4 });
  const { result } = await runProtected(
    simulator,
    {},
    `const body = JSON.stringify({ model: 'm', messages: [{ role: 'user', content: 'busy' }] });
    const init = { method: 'POST', body, headers: { 'user-agent': 'langchainjs-openai/1.0.0' } };
    const outcomes = [];
    for (let count = 0; count < 9; count++) {
      const { value, ours } = await outcomeOf(async () => (await (await fetch(urls.openai + '/chat/completions', init)).json()).object);
      outcomes.push(value ?? ours.reason);
    }
    return outcomes;`,
  );
  expect(result).toEqual([...Array(7).fill('retries_spent'), 'chat.completion', 'chat.completion']);
});
