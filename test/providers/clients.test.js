import { connect } from '#support/clients.js';
import { simulatorForTest } from '#support/simulator.js';
import { GoogleGenAI } from '@google/genai';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { readClient } from '../../dist/providers/clients.js';
import { readRequest } from '../../dist/providers/requests.js';
import { recognise } from '../../dist/providers/routes.js';
import { headersOf } from './exchange.js';

const counted = { retryCount: 0, retriesByItself: true };

test.each([
  ['openai', counted],
  ['openai-responses', counted],
  ['azure', counted],
  ['anthropic', counted],
  ['groq', counted],
  ['bedrock', { ...counted, invocationId: expect.any(String), lastAttempt: false }],
  ['bedrock-invoke', { ...counted, invocationId: expect.any(String), lastAttempt: false }],
  ['cohere', { retriesByItself: true }],
  ['ai', { retriesByItself: true }],
  ['ai-anthropic', { retriesByItself: true }],
  ['langchain', { retriesByItself: true }],
  ['gemini', { retriesByItself: false }],
  ['vertex', { retriesByItself: false }],
  ['mistral', { retriesByItself: false }],
  ['fetch', { retriesByItself: false }],
])('a request from %s is recognised, with its way of retrying', async (name, client) => {
  const simulator = await simulatorForTest();
  await (await connect(name, { urls: simulator.urls })).ask({ maxTokens: 50, stream: true });
  const [{ path, headers, rawBody, model }] = simulator.requests;
  expect(readClient(headersOf(headers))).toEqual(client);
  const facts = readRequest(recognise(new URL(path, simulator.url).href), rawBody, headersOf(headers));
  expect(facts).toMatchObject({ model, stream: true, maxTokens: 50 });
});

test("Google's Interactions client retries by itself", async () => {
  const sent = [];
  const server = createServer((request, response) => {
    sent.push(headersOf(request.headers));
    response.writeHead(400, { connection: 'close' }).end('{}');
  }).listen(0, '127.0.0.1');
  onTestFinished(() => server.close());
  await once(server, 'listening');
  const httpOptions = { baseUrl: `http://127.0.0.1:${server.address().port}` };
  const google = new GoogleGenAI({ apiKey: 'test-key', httpOptions });
  await expect(google.interactions.create({ model: 'm', input: 'Hi' })).rejects.toThrow();
  expect(sent.map(readClient)).toEqual([{ retriesByItself: true }]);
});

test('later attempts are counted, and junk is not', () => {
  const read = (headers) => readClient(headersOf(headers));
  expect(read({ 'x-stainless-retry-count': '2' }).retryCount).toBe(2);
  expect(read({ 'x-stainless-retry-count': '-1' })).toEqual({ retriesByItself: false });
  expect(read({ 'amz-sdk-invocation-id': 'a', 'amz-sdk-request': 'attempt=3; max=3' })).toMatchObject({
    retryCount: 2,
    lastAttempt: true,
  });
});
