import { describe, expect, test } from 'vitest';
import { CLIENTS, connect } from '../support/clients.js';
import { simulatorForTest } from '../support/simulator.js';
import { GREETING } from './support.js';

async function open(name, options) {
  const simulator = await simulatorForTest(options);
  return { simulator, ...(await connect(name, { urls: simulator.urls, maxRetries: 0 })) };
}

const GENERATING = Object.keys(CLIENTS).filter((name) => CLIENTS[name].streams);
const TEXT = 'Über 🦜, “quoted”\nand on.';

describe.each(GENERATING)('%s', (name) => {
  test('reads a text, whole and in the chunks asked for', async () => {
    const { simulator, ask, stream } = await open(name, { reply: { text: TEXT, chunks: 5 } });
    expect(await ask({ model: 'a.b:0', prompt: 'Why?', maxTokens: 50 })).toBe(TEXT);
    const pieces = [];
    for await (const piece of await stream({ model: 'a.b:0', prompt: 'Why?', maxTokens: 50 })) pieces.push(piece);
    expect(pieces).toHaveLength(5);
    expect(pieces.join('')).toBe(TEXT);
    const request = { provider: CLIENTS[name].provider, model: 'a.b:0', prompt: 'Why?', maxTokens: 50, status: 200 };
    expect(simulator.requests).toMatchObject([
      { ...request, stream: false },
      { ...request, stream: true },
    ]);
  });

  test('accepts every kind of answer', async () => {
    const { simulator, ask } = await open(name);
    const cases = [
      [{ empty: true }, ''],
      [{ toolCall: { name: 'search', arguments: { query: 'x' } } }, ''],
      [{ reasoning: 'Let me see.' }, GREETING],
      [{ outputLimit: true }, GREETING],
      [{ usage: { input: 90, cacheRead: 50, cacheWrite: 20 } }, GREETING],
    ];
    for (const [reply, text] of cases) {
      simulator.setReply(reply);
      expect([await ask(), await ask({ stream: true })], JSON.stringify(reply)).toEqual([text, text]);
    }
  });
});

const messages = [{ role: 'user', content: 'Hi' }];
const RICH = {
  text: 'Looking.',
  reasoning: 'Hmm.',
  toolCall: [{ name: 'search', arguments: { query: 'x' } }, { name: 'clock' }],
  usage: { input: 100, output: 30, cacheRead: 60, cacheWrite: 10, reasoning: 8 },
};

async function collect(events) {
  const all = [];
  for await (const event of await events) all.push(event);
  return all;
}

describe('tool calls and usage, as each SDK gives them', () => {
  test('OpenAI Chat', async () => {
    const { sdk } = await open('openai', { reply: RICH });
    const request = { model: 'm', messages };
    const streamed = sdk.chat.completions.stream({ ...request, stream_options: { include_usage: true } });
    for (const completion of [await streamed.finalChatCompletion(), await sdk.chat.completions.create(request)]) {
      const tool_calls = [
        { function: { name: 'search', arguments: '{"query":"x"}' } },
        { function: { name: 'clock' } },
      ];
      expect(completion).toMatchObject({
        choices: [{ finish_reason: 'tool_calls', message: { content: 'Looking.', tool_calls } }],
        usage: { prompt_tokens: 100, completion_tokens: 30, prompt_tokens_details: { cached_tokens: 60 } },
      });
    }
    const unasked = await collect(sdk.chat.completions.create({ ...request, stream: true }));
    expect(unasked.filter((chunk) => chunk.usage)).toEqual([]);
  });

  test('OpenAI Responses', async () => {
    const { sdk } = await open('openai', { reply: RICH });
    const request = { model: 'm', input: 'Hi' };
    for (const response of [await sdk.responses.create(request), await sdk.responses.stream(request).finalResponse()]) {
      expect(response).toMatchObject({
        status: 'completed',
        output: [
          { type: 'reasoning' },
          { type: 'message' },
          { name: 'search', arguments: '{"query":"x"}' },
          { name: 'clock' },
        ],
        usage: { input_tokens: 100, output_tokens: 30, output_tokens_details: { reasoning_tokens: 8 } },
      });
    }
  });

  test('Anthropic leaves the cache out of its input', async () => {
    const { sdk } = await open('anthropic', { reply: RICH });
    const request = { model: 'm', messages, max_tokens: 99 };
    for (const message of [await sdk.messages.create(request), await sdk.messages.stream(request).finalMessage()]) {
      expect(message).toMatchObject({
        stop_reason: 'tool_use',
        content: [
          { thinking: 'Hmm.' },
          { text: 'Looking.' },
          { name: 'search', input: { query: 'x' } },
          { name: 'clock' },
        ],
        usage: { input_tokens: 30, cache_read_input_tokens: 60, cache_creation_input_tokens: 10, output_tokens: 30 },
      });
    }
  });

  test('Gemini leaves thoughts out of its output', async () => {
    const { sdk } = await open('gemini', { reply: RICH });
    const response = await sdk.models.generateContent({ model: 'm', contents: 'Hi' });
    const chunks = await collect(sdk.models.generateContentStream({ model: 'm', contents: 'Hi' }));
    expect(response.functionCalls).toEqual([
      { name: 'search', args: { query: 'x' } },
      { name: 'clock', args: {} },
    ]);
    for (const { usageMetadata } of [response, chunks.at(-1)]) {
      expect(usageMetadata).toMatchObject({ promptTokenCount: 100, candidatesTokenCount: 22, thoughtsTokenCount: 8 });
    }
  });

  test('Groq and Mistral end a stream with usage, unasked', async () => {
    const request = { model: 'm', messages, stream: true };
    const groq = await collect((await open('groq', { reply: RICH })).sdk.chat.completions.create(request));
    expect(groq.at(-1).x_groq.usage).toMatchObject({ prompt_tokens: 100, completion_tokens: 30 });
    const mistral = await collect((await open('mistral', { reply: RICH })).sdk.chat.stream(request));
    expect(mistral.at(-1).data.usage).toMatchObject({ promptTokens: 100, completionTokens: 30 });
  });

  test('Cohere', async () => {
    const { sdk } = await open('cohere', { reply: RICH });
    const ending = { finishReason: 'TOOL_CALL', usage: { billedUnits: { inputTokens: 100, outputTokens: 30 } } };
    const response = await sdk.chat({ model: 'm', messages });
    expect(response).toMatchObject(ending);
    expect(response.message.toolCalls.map((call) => call.function.name)).toEqual(['search', 'clock']);
    expect((await collect(sdk.chatStream({ model: 'm', messages }))).at(-1).delta).toMatchObject(ending);
  });

  test('Bedrock Converse', async () => {
    const { ConverseCommand, ConverseStreamCommand } = await import('@aws-sdk/client-bedrock-runtime');
    const { sdk } = await open('bedrock', { reply: RICH });
    const input = { modelId: 'm', messages: [{ role: 'user', content: [{ text: 'Hi' }] }] };
    const usage = { inputTokens: 30, cacheReadInputTokens: 60, cacheWriteInputTokens: 10, outputTokens: 30 };
    const response = await sdk.send(new ConverseCommand(input));
    expect(response).toMatchObject({ stopReason: 'tool_use', usage });
    expect(response.output.message.content[2].toolUse).toMatchObject({ name: 'search', input: { query: 'x' } });
    const events = await collect((await sdk.send(new ConverseStreamCommand(input))).stream);
    expect(events.slice(-2)).toMatchObject([{ messageStop: { stopReason: 'tool_use' } }, { metadata: { usage } }]);
  });
});

test('a refusal has its own field on OpenAI, and its own stop reason on Anthropic', async () => {
  const { sdk: openai } = await open('openai', { reply: { refusal: 'No.' } });
  const completion = await openai.chat.completions.stream({ model: 'm', messages }).finalChatCompletion();
  expect(completion.choices[0].message.refusal).toBe('No.');
  const response = await openai.responses.create({ model: 'm', input: 'Hi' });
  expect(response.output[0].content).toEqual([{ type: 'refusal', refusal: 'No.' }]);
  const { sdk: anthropic } = await open('anthropic', { reply: { refusal: true } });
  expect((await anthropic.messages.create({ model: 'm', messages, max_tokens: 99 })).stop_reason).toBe('refusal');
});

test("text is cut at the request's output limit", async () => {
  const { sdk } = await open('openai', { reply: { outputTokens: 50 } });
  expect(await sdk.responses.create({ model: 'm', input: 'Hi', max_output_tokens: 2 })).toMatchObject({
    status: 'incomplete',
    incomplete_details: { reason: 'max_output_tokens' },
    output_text: ' and and',
    usage: { output_tokens: 2 },
  });
});

test('usage can be left out', async () => {
  const { sdk } = await open('openai', { reply: { usage: false } });
  expect(await sdk.chat.completions.create({ model: 'm', messages })).not.toHaveProperty('usage');
});

test('embeddings are unit vectors that depend on the text alone', async () => {
  const { sdk, simulator } = await open('openai');
  const request = { model: 'm', input: ['a', 'b', 'a'], dimensions: 16 };
  const [a, b, again] = (await sdk.embeddings.create(request)).data.map(({ embedding }) => embedding);
  expect(a).toHaveLength(16);
  expect(Math.hypot(...a)).toBeCloseTo(1);
  expect(again).toEqual(a);
  expect(b).not.toEqual(a);
  expect((await sdk.embeddings.create({ ...request, encoding_format: 'float' })).data[0].embedding).toEqual(a);
  expect(simulator.totals()).toMatchObject({ inputTokens: 4, outputTokens: 0 });

  const mistral = await (await open('mistral')).sdk.embeddings.create({ model: 'm', inputs: ['a'] });
  const cohere = await (await open('cohere')).sdk.embed({ model: 'm', texts: ['a'], inputType: 'search_query' });
  expect(mistral.data[0].embedding).toHaveLength(8);
  expect(cohere.embeddings.float[0]).toEqual(mistral.data[0].embedding);
});

test("Azure serves Responses, and Vertex serves Claude in Anthropic's format", async () => {
  const { sdk, simulator } = await open('azure');
  expect((await sdk.responses.create({ model: 'm', input: 'Hi' })).output_text).toBe(GREETING);
  const url = `${simulator.urls.vertex}/v1/projects/p/locations/l/publishers/anthropic/models/claude@1:rawPredict`;
  const response = await fetch(url, { method: 'POST', body: JSON.stringify({ messages, max_tokens: 99 }) });
  expect((await response.json()).content).toEqual([{ type: 'text', text: GREETING }]);
  expect(simulator.requests).toMatchObject([{ provider: 'azure' }, { provider: 'vertex', model: 'claude@1' }]);
});
