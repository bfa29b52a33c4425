import { existsSync, readFileSync } from 'node:fs';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT, runApp, startApp } from '../support/run-app.js';
import { simulatorForTest } from '../support/simulator.js';

const REPLIES = {
  tool: { toolCall: { name: 'look', arguments: {} } },
  refusal: { refusal: true },
  long: { chunks: 8, chunkDelayMs: 1 },
  slow: { delayMs: 20 },
};

test('10,000 healthy mixed calls raise nothing', async () => {
  const simulator = await simulatorForTest({ reply: ({ prompt }) => REPLIES[prompt] ?? {} });
  const started = startApp({
    source: `
      import { agent, pipeline, step } from 'ratewatch';
      import { connect } from '#support/clients.js';
      const urls = ${JSON.stringify(simulator.urls)};
      const clients = await Promise.all(['openai', 'openai-responses', 'anthropic', 'groq', 'gemini', 'cohere', 'axios'].map((name) => connect(name, { urls })));
      const tick = () => new Promise(setImmediate);
      const uses = [
        (client) => client.ask(),
        (client) => client.ask({ stream: true }),
        (client) => client.ask({ prompt: 'tool' }),
        (client) => client.ask({ prompt: 'tool', stream: true }),
        () => clients[0].ask({ prompt: 'refusal' }),
        async (client) => { for await (const _ of await client.stream({ prompt: 'long' })) break; },
        async (client) => { for await (const _ of await client.stream({ prompt: 'long' })) await tick(); },
        async (client) => { for await (const _ of await step('open', () => client.stream({ prompt: 'long' }))); },
        async (any) => {
          // After an abort, Cohere's SDK leaves a timer that holds the process for five minutes.
          const client = any === clients[5] ? clients[0] : any;
          const controller = new AbortController();
          await Promise.race([client.ask({ prompt: 'slow', signal: controller.signal }), client.ask()]).finally(() => controller.abort());
        },
      ];
      let next = 0;
      await Promise.all(Array.from({ length: 32 }, async () => {
        for (let n; (n = next++) < 9000; ) await pipeline('p', () => agent('a', () => uses[n % uses.length](clients[n % clients.length])));
      }));
      console.log('done');`,
  });
  // After an abort, Node 26's fetch holds the process until its peer closes the socket.
  await started.printed('done');
  if (Number.parseInt(process.versions.node) >= 26) await simulator.close();
  const app = await started.finished;
  expect(app.code, app.stderr).toBe(0);
  expect(app.anomalies).toEqual([]);
  expect(app.calls).toHaveLength(10_000);
  expect(new Set(app.calls.map((call) => call.outcome))).toEqual(new Set(['ok', 'cancelled']));
}, 300_000);

const RECORDINGS = join(ROOT, '../shared/recordings/recordings.jsonl');

test.skipIf(!existsSync(RECORDINGS))(
  'recorded exchanges raise nothing when healthy, and are not ok otherwise',
  async () => {
    const recordings = readFileSync(RECORDINGS, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const server = createServer((request, response) => {
      const { status, headers, body, bodyBase64 } = recordings.find(({ id }) => id === request.headers['x-recording']);
      request
        .resume()
        .on('end', () => response.writeHead(status, headers).end(body ?? Buffer.from(bodyBase64, 'base64')));
    }).listen(0, '127.0.0.1');
    onTestFinished(() => server.close());
    await once(server, 'listening');

    const app = await runApp({
      source: `
      import { step } from 'ratewatch';
      for (const { id, path, request } of ${JSON.stringify(recordings.map(({ id, path, request }) => ({ id, path, request })))}) {
        const init = { method: 'POST', headers: { 'x-recording': id }, body: JSON.stringify(request) };
        await step(id, () => fetch('http://127.0.0.1:${server.address().port}' + path, init).then((response) => response.arrayBuffer()));
      }`,
    });
    const seen = recordings.map(({ id }) => {
      const { outcome, usage } = app.calls.find(({ call }) => call.place.step === id) ?? {};
      return { id, healthy: outcome === 'ok', inputTokens: usage?.input ?? null, outputTokens: usage?.output ?? null };
    });
    expect(seen).toEqual(
      recordings.map(({ id, expect: { healthy, inputTokens, outputTokens } }) => ({
        id,
        healthy,
        inputTokens,
        outputTokens,
      })),
    );
    const healthy = new Set(
      recordings.filter((it) => it.expect.healthy || it.id.includes('queued')).map(({ id }) => id),
    );
    expect(app.anomalies.filter(({ place }) => healthy.has(place.step))).toEqual([]);
  },
);
