import { expect, test } from 'vitest';
import { runApp } from '../support/run-app.js';
import { setUpHost } from './support.js';

test("a scope ends when the SDK's promise that it gave is dropped, but not while that is awaited", async () => {
  const { simulator, variables } = await setUpHost();
  simulator.script('awaited', { delayMs: 300 });
  const app = await runApp({
    nodeArgs: ['--expose-gc'],
    env: variables,
    source: `
      import OpenAI from 'openai';
      import { agent } from 'ratewatch';
      import { recorded } from '#support/watching.js';
      const client = new OpenAI({ baseURL: process.env.BASE_URL, apiKey: 'test' });
      const ask = (content) => agent(content, () => client.chat.completions.create({ model: 'm', messages: [{ role: 'user', content }] }));
      setInterval(gc, 50).unref();
      ask('forgotten');
      await recorded((event) => event.type === 'scope_end');
      await ask('awaited').then(() => {});`,
  });
  const endings = app.events.filter(({ type }) => type === 'scope_end');
  expect(endings.map(({ scope, result }) => `${scope.name} ${result}`)).toEqual(['forgotten cancelled', 'awaited ok']);
  expect(app.anomalies).toEqual([]);
});

test('a body is free again once a pipe that may not cancel it has stopped', async () => {
  const { compare } = await setUpHost();
  const app = await compare({
    'app.mjs': `
      import { setImmediate } from 'node:timers/promises';
      const init = { method: 'POST', body: '{"model":"m","messages":[]}' };
      const { body } = await fetch(process.env.BASE_URL + '/chat/completions', init);
      const piped = body.pipeThrough(new TransformStream(), { signal: AbortSignal.abort(), preventCancel: true });
      await piped.getReader().read().catch(({ name }) => console.log(name));
      await setImmediate();
      console.log(body.locked, (await body.getReader().read()).done);`,
  });
  expect(app.stdout).toBe('AbortError\nfalse false\n');
});
