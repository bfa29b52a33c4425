// The simulator shares no logic with the readers, so each checks the other.
import { simulatorForTest } from '#support/simulator.js';
import { expect, test } from 'vitest';
import { readRequest } from '../../dist/providers/requests.js';
import { readResponse } from '../../dist/providers/responses.js';
import { recognise } from '../../dist/providers/routes.js';
import { answerTo, CHAT_REQUEST } from './exchange.js';

const fixed = (path) => () => path;
const TARGETS = [
  ['openai', fixed('/chat/completions')],
  ['openai', fixed('/responses')],
  ['azure', fixed('/openai/deployments/m/chat/completions')],
  ['groq', fixed('/openai/v1/chat/completions')],
  ['openrouter', fixed('/chat/completions')],
  ['mistral', fixed('/v1/chat/completions')],
  ['anthropic', fixed('/v1/messages')],
  ['gemini', (stream) => `/v1/models/m:${stream ? 'streamG' : 'g'}enerateContent?alt=sse`],
  ['bedrock', (stream) => `/model/anthropic.claude-v2/converse${stream ? '-stream' : ''}`],
  ['bedrock', (stream) => `/model/anthropic.claude-v2/invoke${stream ? '-with-response-stream' : ''}`],
  ['cohere', fixed('/v2/chat')],
];

const ERRORS = [
  [{ rateLimit: 'requests' }, 'rate_limited'],
  [{ rateLimit: 'tokens' }, 'rate_limited'],
  [{ quota: 'daily' }, 'quota_exhausted'],
  [{ quota: 'spend' }, 'quota_exhausted'],
  [{ overload: true }, 'overloaded'],
  [{ tooLarge: 'context' }, 'too_large'],
  [{ status: 500 }, 'error'],
  [{ status: 401 }, 'error'],
];
const REPLIES = [
  [{}, 'ok'],
  [{ toolCall: { name: 'look', arguments: {} } }, 'ok'],
  [{ reasoning: 'Hm', text: 'Yes' }, 'ok'],
  [{ usage: false }, 'ok'],
  [{ empty: true }, 'empty'],
  [{ empty: true, reasoning: 'Hm' }, 'empty'],
  [{ outputLimit: true }, 'output_limit'],
  [{ cut: 'clean' }, 'truncated'],
  [{ cut: 'mid_frame' }, 'truncated'],
  ...ERRORS,
];

async function ask(url, stream) {
  const messages = [{ role: 'user', content: 'Hi' }];
  const body = JSON.stringify({ model: 'command-a', messages, input: 'Hi', contents: [], max_tokens: 99, stream });
  const response = await fetch(url, { method: 'POST', body });
  const route = recognise(url);
  const reader = readResponse(
    route,
    readRequest(route, body, new Headers()),
    response.status,
    response.headers,
    Date.now(),
  );
  for await (const chunk of response.body) reader.push(chunk);
  return reader.finish(true);
}

test.each(TARGETS.map(([provider, path]) => [provider, path(false), path]))('%s %s', async (provider, _, path) => {
  const simulator = await simulatorForTest();
  const base = (provider === 'bedrock' ? simulator.url : simulator.urls[provider]).replace(/\/$/, '');
  for (const stream of [false, true]) {
    for (const [reply, outcome] of REPLIES) {
      simulator.setReply(reply);
      const answer = await ask(base + path(stream), stream);
      expect.soft(answer.outcome, JSON.stringify({ reply, stream })).toBe(outcome);
    }
    for (const [reply] of ERRORS) {
      simulator.setReply({ ...reply, in200: true });
      const answer = await ask(base + path(stream), stream);
      expect.soft(answer.failure?.inBody, JSON.stringify({ reply, stream, answer })).toBe(true);
    }
  }
});

test("OpenAI's spent credit is known by its words alone, as behind a gateway that drops the code", async () => {
  const simulator = await simulatorForTest();
  simulator.setReply({ quota: 'spend' });
  const response = await fetch(`${simulator.urls.openai}/chat/completions`, {
    method: 'POST',
    body: JSON.stringify(CHAT_REQUEST),
  });
  const { message } = (await response.json()).error;
  expect(answerTo({ status: 429, body: { error: { message } } }).outcome).toBe('quota_exhausted');
});
