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

test('no prompt is held once its call is over, though its socket lives on', async () => {
  const { simulator, variables } = await setUpHost();
  simulator.script('empty', { empty: true });
  const app = await runApp({
    nodeArgs: ['--expose-gc'],
    env: variables,
    source: `
      import { setImmediate } from 'node:timers/promises';
      import OpenAI from 'openai';
      const client = new OpenAI({ baseURL: process.env.BASE_URL, apiKey: 'test' });
      async function ask(content, stream) {
        const messages = [{ role: 'user', content }];
        const answer = await client.chat.completions.create({ model: 'm', messages, stream });
        if (stream) for await (const _ of answer);
        return new WeakRef(messages);
      }
      const prompts = await Promise.all([ask('answered'), ask('empty'), ask('streamed', true)]);
      for (let turn = 0; turn < 5; turn++) await setImmediate().then(() => gc());
      console.log(prompts.filter((prompt) => prompt.deref()).length);`,
  });
  expect(app.calls.map(({ outcome }) => outcome).sort()).toEqual(['empty', 'ok', 'ok']);
  expect(app.stdout).toBe('0\n');
});
