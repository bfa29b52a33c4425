// A healthy exchange in each format, built from a list of text pieces. A stream is a list of frames, and
// `terminal` is the index of the frame that ends the answer.
import { EventStreamCodec } from '@smithy/eventstream-codec';

const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (text) => Buffer.from(text),
);

export const SSE = 'text/event-stream';
export const AWS = 'application/vnd.amazon.eventstream';
export const BEDROCK = 'https://bedrock-runtime.us-east-1.amazonaws.com/model';
export const GEMINI = 'https://generativelanguage.googleapis.com/v1beta';
export const VERTEX = 'https://us-east5-aiplatform.googleapis.com/v1/projects/shop/locations/us-east5/publishers';
export const USAGE = { input: 11, output: 7 };

export const data = (json) => `data: ${JSON.stringify(json)}\n\n`;
export const named = (json) => `event: ${json.type ?? json.event_type}\n${data(json)}`;
export const DONE = 'data: [DONE]\n\n';
export const joined = (frames) => Buffer.concat(frames.map((frame) => Buffer.from(frame)));

export function awsFrame(type, json, kind = 'event') {
  const values = { [`:${kind}-type`]: type, ':content-type': 'application/json', ':message-type': kind };
  const headers = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { type: 'string', value }]));
  return codec.encode({ headers, body: Buffer.from(JSON.stringify(json)) });
}

const invokeFrame = (json) => awsFrame('chunk', { bytes: Buffer.from(JSON.stringify(json)).toString('base64') });
const metrics = { 'amazon-bedrock-invocationMetrics': { inputTokenCount: 11, outputTokenCount: 7 } };

export const chatUsage = { prompt_tokens: 11, completion_tokens: 7, total_tokens: 18 };
export const chatChunk = (delta, finish_reason = null, index = 0) =>
  data({
    id: 'chatcmpl-0123456789abcdefghijklmnopqrs',
    object: 'chat.completion.chunk',
    created: 1767225600,
    model: 'gpt-4o-mini-2024-07-18',
    service_tier: 'default',
    system_fingerprint: 'fp_0123456789',
    choices: [{ index, delta, logprobs: null, finish_reason }],
    usage: null,
  });
export const chatBody = (message, finish_reason = 'stop') => ({
  id: 'chatcmpl-1',
  object: 'chat.completion',
  model: 'gpt-4o-mini-2024-07-18',
  choices: [{ index: 0, message: { role: 'assistant', ...message }, finish_reason }],
  usage: chatUsage,
});

const tokens = { input_tokens: 11, output_tokens: 7 };
export const responsesBody = (output, more) => ({
  id: 'resp_1',
  object: 'response',
  status: 'completed',
  error: null,
  output,
  usage: tokens,
  ...more,
});
const outputText = (text) => [{ type: 'message', content: [{ type: 'output_text', text }] }];

export const anthropicBody = (content, stop_reason = 'end_turn') => ({
  id: 'msg_1',
  type: 'message',
  content,
  stop_reason,
  usage: tokens,
});
const anthropicEvents = (pieces) => [
  { type: 'message_start', message: { ...anthropicBody([], null), usage: { input_tokens: 11, output_tokens: 1 } } },
  { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
  { type: 'ping' },
  ...pieces.map((text) => ({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } })),
  { type: 'content_block_stop', index: 0 },
  { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 7 } },
  { type: 'message_stop' },
];

export const geminiBody = (parts, finishReason) => ({
  candidates: [{ content: { role: 'model', parts }, finishReason }],
  usageMetadata: { promptTokenCount: 11, candidatesTokenCount: finishReason && 7 },
});
const geminiEvents = (pieces) => [...pieces.map((text) => geminiBody([{ text }])), geminiBody([{ text: '' }], 'STOP')];

const interaction = { id: 'v1_1', status: 'completed', usage: { total_input_tokens: 11, total_output_tokens: 7 } };
export const converseBody = (content, stopReason = 'end_turn') => ({
  output: { message: { role: 'assistant', content } },
  stopReason,
  usage: { inputTokens: 11, outputTokens: 7 },
});
const converseEvents = (pieces) => [
  ['messageStart', { role: 'assistant' }],
  ...pieces.map((text) => ['contentBlockDelta', { contentBlockIndex: 0, delta: { text } }]),
  ['contentBlockStop', { contentBlockIndex: 0 }],
  ['messageStop', { stopReason: 'end_turn' }],
  ['metadata', { usage: { inputTokens: 11, outputTokens: 7 } }],
];
const billed = { billed_units: tokens };

/** An Invoke model whose events all have the shape of `event(text, reason)`. */
const invokeFamily = (model, event, reason, plain) => ({
  url: `${BEDROCK}/${model}/invoke`,
  streamUrl: `${BEDROCK}/${model}/invoke-with-response-stream`,
  type: AWS,
  headers: { 'x-amzn-bedrock-input-token-count': '11', 'x-amzn-bedrock-output-token-count': '7' },
  plain: plain ?? ((text) => event(text, reason)),
  frames: (pieces) =>
    [...pieces.map((text) => event(text, null)), { ...event('', reason), ...metrics }].map(invokeFrame),
});

export const SAMPLES = {
  'OpenAI Chat': {
    url: 'https://api.openai.com/v1/chat/completions',
    plain: (content) => chatBody({ content }),
    terminal: -3,
    frames: (pieces) => [
      chatChunk({ role: 'assistant', content: '' }),
      ...pieces.map((content) => chatChunk({ content })),
      chatChunk({}, 'stop'),
      data({ choices: [], usage: chatUsage }),
      DONE,
    ],
  },
  'OpenAI completions': {
    url: 'https://api.openai.com/v1/completions',
    plain: (text) => ({ choices: [{ text, finish_reason: 'stop' }], usage: chatUsage }),
    terminal: -2,
    frames: (pieces) => [
      ...pieces.map((text) => data({ choices: [{ text, finish_reason: null }] })),
      data({ choices: [{ text: '', finish_reason: 'stop' }], usage: chatUsage }),
      DONE,
    ],
  },
  'OpenAI Responses': {
    url: 'https://api.openai.com/v1/responses',
    plain: (text) => responsesBody(outputText(text)),
    frames: (pieces) =>
      [
        { type: 'response.created', response: responsesBody([], { status: 'in_progress', usage: null }) },
        { type: 'response.output_item.added', item: { type: 'message', content: [] } },
        ...pieces.map((delta) => ({ type: 'response.output_text.delta', item_id: 'msg_1', output_index: 0, delta })),
        { type: 'response.completed', response: responsesBody(outputText(pieces.join(''))) },
      ].map(named),
  },
  Anthropic: {
    url: 'https://api.anthropic.com/v1/messages',
    plain: (text) => anthropicBody([{ type: 'text', text }]),
    frames: (pieces) => anthropicEvents(pieces).map(named),
  },
  Gemini: {
    url: `${GEMINI}/models/gemini-2.5-flash:generateContent`,
    streamUrl: `${GEMINI}/models/gemini-2.5-flash:streamGenerateContent?alt=sse`,
    plain: (text) => geminiBody([{ text }], 'STOP'),
    frames: (pieces) => geminiEvents(pieces).map((json) => `data: ${JSON.stringify(json)}\r\n\r\n`),
  },
  'Vertex, JSON array': {
    url: `${VERTEX}/google/models/gemini-2.5-flash:generateContent`,
    streamUrl: `${VERTEX}/google/models/gemini-2.5-flash:streamGenerateContent`,
    type: 'application/json',
    plain: (text) => geminiBody([{ text }], 1),
    terminal: -2,
    frames: (pieces) => [
      ...geminiEvents(pieces).map((json, i) => (i ? ',\r\n' : '[') + JSON.stringify(json, null, 2)),
      ']',
    ],
  },
  'Gemini Interactions': {
    url: `${GEMINI}/interactions`,
    plain: (text) => ({ ...interaction, steps: [{ type: 'model_output', content: [{ type: 'text', text }] }] }),
    frames: (pieces) =>
      [
        { event_type: 'interaction.created', interaction: { id: 'v1_1', status: 'in_progress' } },
        { event_type: 'step.start', index: 0, step: { type: 'model_output' } },
        ...pieces.map((text) => ({ event_type: 'step.delta', index: 0, delta: { type: 'text', text } })),
        { event_type: 'interaction.completed', interaction },
      ].map(named),
  },
  'Bedrock Converse': {
    url: `${BEDROCK}/amazon.nova-lite-v1%3A0/converse`,
    streamUrl: `${BEDROCK}/amazon.nova-lite-v1%3A0/converse-stream`,
    type: AWS,
    plain: (text) => converseBody([{ text }]),
    terminal: -2,
    frames: (pieces) => converseEvents(pieces).map(([type, json]) => awsFrame(type, json)),
  },
  'Bedrock Invoke, Claude': {
    ...invokeFamily('us.anthropic.claude-sonnet-4-5-v1%3A0'),
    plain: (text) => anthropicBody([{ type: 'text', text }]),
    frames: (pieces) => anthropicEvents(pieces).map(invokeFrame),
  },
  'Bedrock Invoke, Nova': {
    ...invokeFamily('amazon.nova-lite-v1%3A0'),
    plain: (text) => converseBody([{ text }]),
    terminal: -2,
    frames: (pieces) => converseEvents(pieces).map(([type, json]) => invokeFrame({ [type]: json })),
  },
  'Bedrock Invoke, Llama': invokeFamily(
    'meta.llama3-8b-v1',
    (generation, stop_reason) => ({ generation, stop_reason }),
    'stop',
  ),
  'Bedrock Invoke, Mistral': invokeFamily(
    'mistral.mistral-7b',
    (text, stop_reason) => ({ outputs: [{ text, stop_reason }] }),
    'stop',
  ),
  'Bedrock Invoke, Titan': invokeFamily(
    'amazon.titan-text-lite-v1',
    (outputText, completionReason) => ({ outputText, index: 0, completionReason }),
    'FINISH',
    (outputText) => ({ inputTextTokenCount: 11, results: [{ tokenCount: 7, outputText, completionReason: 'FINISH' }] }),
  ),
  'Bedrock Invoke, Command': invokeFamily(
    'cohere.command-text-v14',
    (text, finish_reason) => ({ generations: [{ text, finish_reason }] }),
    'COMPLETE',
  ),
  'Cohere v2': {
    url: 'https://api.cohere.com/v2/chat',
    plain: (text) => ({ message: { content: [{ type: 'text', text }] }, finish_reason: 'COMPLETE', usage: billed }),
    frames: (pieces) =>
      [
        { type: 'message-start', id: '1', delta: { message: { role: 'assistant', content: [], tool_calls: [] } } },
        { type: 'content-start', delta: { message: { content: { type: 'text', text: '' } } } },
        ...pieces.map((text) => ({ type: 'content-delta', delta: { message: { content: { text } } } })),
        { type: 'message-end', delta: { finish_reason: 'COMPLETE', usage: billed } },
      ].map(named),
  },
  'Cohere v1': {
    url: 'https://api.cohere.com/v1/chat',
    type: 'application/stream+json',
    plain: (text) => ({ text, finish_reason: 'COMPLETE', meta: billed }),
    frames: (pieces) =>
      [
        { event_type: 'stream-start', generation_id: '1' },
        ...pieces.map((text) => ({ event_type: 'text-generation', text })),
        { event_type: 'stream-end', finish_reason: 'COMPLETE', response: { text: pieces.join(''), meta: billed } },
      ].map((json) => `${JSON.stringify(json)}\n`),
  },
};

export function plainExchange(name, body) {
  const { url, headers } = SAMPLES[name];
  return { url, headers, body };
}

export function streamExchange(name, frames) {
  const { url, streamUrl = url, type = SSE } = SAMPLES[name];
  return { url: streamUrl, request: { model: 'm', stream: true, input: 'Say hello' }, type, body: joined(frames) };
}
