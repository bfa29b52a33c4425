import { expect, test } from 'vitest';
import { answerTo } from './exchange.js';
import {
  anthropicBody,
  BEDROCK,
  chatBody,
  converseBody,
  data,
  GEMINI,
  geminiBody,
  plainExchange,
  responsesBody,
  SSE,
  streamExchange,
  VERTEX,
} from './samples.js';

const call = { type: 'function_call', arguments: '{"city":"Par' };
const incomplete = (reason) => ({ status: 'incomplete', incomplete_details: { reason } });

test.each([
  ['OpenAI Chat', 'a tool call', chatBody({ tool_calls: [{ function: {} }] }, 'tool_calls'), 'ok'],
  ['OpenAI Chat', 'a refusal', chatBody({ content: null, refusal: 'No' }), 'ok'],
  ['OpenAI Chat', 'audio', chatBody({ audio: { data: 'UklG' } }), 'ok'],
  ['OpenAI Chat', 'an image', chatBody({ content: '', images: [{}] }), 'ok'],
  ['OpenAI Chat', 'a new finish reason', chatBody({ content: 'Hi' }, 'constructor'), 'ok'],
  ['OpenAI Chat', 'no choices', { choices: [] }, 'empty'],
  ['OpenAI Chat', 'null choices', { choices: null }, 'error'],
  ['OpenAI Chat', 'an empty list of tool calls', chatBody({ content: null, tool_calls: [] }), 'empty'],
  ['OpenAI Chat', 'the limit', chatBody({ content: 'H' }, 'model_length'), 'output_limit'],
  ['OpenAI Chat', 'a filter', chatBody({ content: null }, 'content_filter'), 'filtered'],
  ['OpenAI Chat', 'a 429 inside', { error: { code: 429 } }, 'rate_limited'],
  ['OpenAI Chat', 'a bare 429 inside', { statusCode: 429, message: 'Slow down' }, 'rate_limited'],
  ['OpenAI Chat', "a choice's error", { choices: [{ error: { code: 503 } }] }, 'overloaded'],
  ['OpenAI Responses', 'a new kind of item', responsesBody([{ type: 'hologram' }]), 'ok'],
  ['OpenAI Responses', 'a refusal', responsesBody([{ type: 'message', content: [{ type: 'refusal' }] }]), 'ok'],
  ['OpenAI Responses', 'steering', responsesBody([call], incomplete('steered')), 'ok'],
  ['OpenAI Responses', 'only reasoning', responsesBody([{ type: 'reasoning' }]), 'empty'],
  ['OpenAI Responses', 'a cut tool call', responsesBody([call], incomplete('max_output_tokens')), 'output_limit'],
  ['OpenAI Responses', 'a filter', responsesBody([], incomplete('content_filter')), 'filtered'],
  ['OpenAI Responses', 'a background job', responsesBody([], { status: 'queued' }), 'queued'],
  ['OpenAI Responses', 'a failure', responsesBody([], { status: 'failed' }), 'error'],
  ['Anthropic', 'a refusal', anthropicBody([], 'refusal'), 'ok'],
  ['Anthropic', 'a pause', anthropicBody([], 'pause_turn'), 'ok'],
  ['Anthropic', 'only thinking', anthropicBody([{ type: 'thinking', thinking: 'Hm' }]), 'empty'],
  ['Anthropic', 'a full context', anthropicBody([], 'model_context_window_exceeded'), 'output_limit'],
  ['Anthropic', 'overload', { type: 'error', error: { type: 'overloaded_error' } }, 'overloaded'],
  ['Gemini', 'an image', geminiBody([{ inlineData: {} }], 'STOP'), 'ok'],
  ['Gemini', 'a continuation', geminiBody([], 'CONTINUATION'), 'ok'],
  ['Gemini', 'only a signature', geminiBody([{ text: '', thoughtSignature: 'abc' }], 'STOP'), 'empty'],
  ['Gemini', 'a numbered limit', geminiBody([], 2), 'output_limit'],
  ['Gemini', 'a blocked prompt', { promptFeedback: { blockReason: 'OTHER' } }, 'filtered'],
  ['Gemini', 'a malformed call', { candidates: [{ finishReason: 'MALFORMED_FUNCTION_CALL' }] }, 'error'],
  ['Gemini', 'an error in a list', [{ error: { code: 503 } }], 'overloaded'],
  ['Gemini Interactions', 'a call', { id: '1', status: 'requires_action', steps: [call] }, 'ok'],
  ['Gemini Interactions', 'a background job', { id: '1', status: 'in_progress' }, 'queued'],
  ['Gemini Interactions', 'the limit', { id: '1', status: 'incomplete' }, 'output_limit'],
  ['Bedrock Converse', 'a tool call', converseBody([{ toolUse: {} }], 'tool_use'), 'ok'],
  ['Bedrock Converse', 'a guardrail', converseBody([{ text: 'No' }], 'guardrail_intervened'), 'filtered'],
  ['Bedrock Converse', 'a malformed call', converseBody([], 'malformed_tool_use'), 'error'],
  ['Bedrock Invoke, Titan', 'an image', { images: ['abc'], error: null }, 'ok'],
  ['Bedrock Invoke, Titan', 'a family that we do not know', { type: 'video', clip: 'abc' }, 'ok'],
  ['Bedrock Invoke, Llama', 'the limit', { generation: 'H', stop_reason: 'length' }, 'output_limit'],
  [
    'Bedrock Invoke, Mistral',
    'chat',
    { choices: [{ message: { content: 'H' }, stop_reason: 'length' }] },
    'output_limit',
  ],
  [
    'Bedrock Invoke, Claude',
    'a text completion',
    { type: 'completion', completion: '', stop_reason: 'stop_sequence' },
    'empty',
  ],
  ['Cohere v2', 'a timeout', { message: {}, finish_reason: 'TIMEOUT' }, 'timeout'],
  ['Cohere v1', 'a tool call', { text: '', tool_calls: [{}], finish_reason: 'COMPLETE' }, 'ok'],
])('%s with %s', (name, _, body, outcome) => {
  const answer = answerTo(plainExchange(name, body));
  expect(answer.outcome).toBe(outcome);
  if (answer.failure) expect(answer.failure).toMatchObject({ class: outcome, inBody: true, status: 200 });
});

test('nothing is a good answer to a limit of 0', () => {
  const exchange = plainExchange('Anthropic', anthropicBody([]));
  expect(answerTo({ ...exchange, request: { model: 'm', max_tokens: 0 } }).outcome).toBe('ok');
});

test('cache and reasoning counts are parts of the totals', () => {
  const usage = {
    input_tokens: 3,
    cache_read_input_tokens: 20,
    cache_creation_input_tokens: 100,
    output_tokens: 9,
    output_tokens_details: { thinking_tokens: 4 },
  };
  expect(answerTo(plainExchange('Anthropic', { ...anthropicBody([]), model: 'claude-1', usage }))).toMatchObject({
    usage: { input: 123, cacheRead: 20, cacheWrite: 100, output: 9, reasoning: 4 },
    responseId: 'msg_1',
    responseModel: 'claude-1',
    finishReasons: ['end_turn'],
  });
});

test('missing or senseless counts are estimated, and never reported as zero', () => {
  const body = { ...chatBody({ content: 'word'.repeat(50) }), usage: { prompt_tokens: -1, completion_tokens: '7' } };
  const answer = answerTo({ body });
  expect(answer.usage).toBeUndefined();
  expect(answer.estimated).toEqual({ input: 5, output: 50 });
});

test('counts of 0 that a gateway fills in are unknown', () => {
  const usage = { prompt_tokens: 0, completion_tokens: 0 };
  const whole = answerTo({ body: { ...chatBody({ content: 'word' }), usage } });
  expect([whole.usage, whole.estimated]).toEqual([undefined, { input: 5, output: 1 }]);

  const partly = answerTo({ body: { ...chatBody({ content: 'word' }), usage: { ...usage, completion_tokens: 2 } } });
  expect([partly.usage, partly.estimated]).toEqual([{ output: 2 }, { input: 5 }]);

  const start = { type: 'message_start', message: { usage: { input_tokens: 0, cache_read_input_tokens: 0 } } };
  const cut = answerTo(streamExchange('Anthropic', [data(start)]));
  expect(cut.usage).toBeUndefined();
  expect(cut.estimated.input).toBeGreaterThan(0);
});

test('a prompt that a guardrail stopped did cost nothing', () => {
  const body = {
    ...converseBody([{ text: 'No' }], 'guardrail_intervened'),
    usage: { inputTokens: 0, outputTokens: 0 },
  };
  expect(answerTo(plainExchange('Bedrock Converse', body)).usage).toEqual({ input: 0, output: 0 });
});

test.each([
  ['http://localhost:8080', 16, {}, 'output_limit'],
  ['http://localhost:8080', 15, {}, 'ok'],
  ['http://localhost:8080', 17, {}, 'ok'],
  ['http://localhost:8080', 16, { 'openai-organization': 'acme' }, 'ok'],
  ['https://api.openai.com', 16, {}, 'ok'],
])('a completed response from %s with %i of 16 tokens and %j is %s', (origin, output_tokens, headers, outcome) => {
  const message = { type: 'message', content: [{ type: 'output_text', text: 'Once upon' }] };
  const response = responsesBody([message], { usage: { input_tokens: 9, output_tokens } });
  const exchange = {
    url: `${origin}/v1/responses`,
    request: { model: 'm', input: '', max_output_tokens: 16 },
    headers,
  };
  expect(answerTo({ ...exchange, body: response }).outcome).toBe(outcome);
  expect(answerTo({ ...exchange, type: SSE, body: data({ type: 'response.completed', response }) }).outcome).toBe(
    outcome,
  );
});

const vectorAnswers = [
  [
    'https://api.openai.com/v1/embeddings',
    (values) => ({ data: [{ embedding: values }], usage: { prompt_tokens: 9 } }),
  ],
  [
    'https://api.mistral.ai/v1/embeddings',
    (values) => ({ usage: { prompt_tokens: 9 }, data: [{ embedding: values }] }),
  ],
  [`${GEMINI}/models/e:embedContent`, (values) => ({ embedding: { values }, usageMetadata: { promptTokenCount: 9 } })],
  [
    `${VERTEX}/google/models/text-embedding-005:predict`,
    (values) => ({
      predictions: [4, 5].map((token_count) => ({ embeddings: { values, statistics: { token_count } } })),
    }),
  ],
  [`${BEDROCK}/amazon.titan-embed-text-v1/invoke`, (embedding) => ({ embedding, inputTextTokenCount: 9 })],
  [
    'https://api.cohere.com/v2/embed',
    (float) => ({ embeddings: { float }, meta: { billed_units: { input_tokens: 9 } }, texts: ['"meta":{}'] }),
  ],
  ['https://api.voyageai.com/v1/rerank', (scores) => ({ data: scores, usage: { total_tokens: 9 } })],
];

test.each(vectorAnswers)('%s gives its input count at any size', (url, build) => {
  for (const length of [3, 300, 100_000]) {
    const body = JSON.stringify(build(Array(length).fill(-0.0123456e-7)), null, 1);
    const cuts = Array.from({ length: 30 }, (_, index) => Math.floor((body.length * index) / 30));
    const { outcome, usage, estimated } = answerTo({ url, body }, cuts);
    expect({ outcome, usage, estimated }).toEqual({ outcome: 'ok', usage: { input: 9 } });
    expect(answerTo({ url, body: body.slice(0, body.length >> 1) }).outcome).toBe('truncated');
  }
  expect(answerTo({ url, body: `<html>${' '.repeat(9000)}</html>` }).outcome).toBe('error');
  expect(answerTo({ url, body: { error: { code: 429 } } }).outcome).toBe('rate_limited');
});
