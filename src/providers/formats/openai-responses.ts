import { count, isFilled, isObject, list, object, type Json } from '../json/values.js';
import { verdicts, type Reading } from '../reading.js';
import { skim, type Format } from './format.js';

const FINISHES = verdicts({
  output_limit: ['max_output_tokens', 'max_tokens', 'max_messages', 'reasoning_deadline_exceeded', 'incomplete'],
  filtered: ['content_filter'],
  failed: ['failed', 'cancelled'],
});
const TERMINAL_EVENT = /^response\.(completed|incomplete|failed|cancelled|done)$/;

function readItem(item: Json, reading: Reading): void {
  if (item.type === 'reasoning') return reading.reasoning();
  if (item.type !== 'message') return reading.otherOutput(item.arguments);
  for (const value of list(item.content)) {
    const part = object(value);
    if (part.type === 'output_text' || part.type === 'text') reading.text(part.text);
    else reading.otherOutput();
  }
}

function readUsage(usage: Json, reading: Reading): void {
  const input = object(usage.input_tokens_details);
  reading.report({
    input: count(usage.input_tokens),
    output: count(usage.output_tokens),
    cacheRead: count(input.cached_tokens),
    cacheWrite: count(input.cache_write_tokens),
    reasoning: count(object(usage.output_tokens_details).reasoning_tokens),
  });
}

function readFinal(response: Json, status: unknown, reading: Reading): void {
  // The final response repeats whatever was streamed.
  const streamedBytes = reading.generatedBytes;
  for (const item of list(response.output)) readItem(object(item), reading);
  reading.generatedBytes = streamedBytes || reading.generatedBytes;
  readUsage(object(response.usage), reading);
  if (isFilled(response.error)) reading.fail(response);
  reading.finish((status === 'incomplete' && object(response.incomplete_details).reason) || status, FINISHES);
  reading.ended = true;
}

function readEvent(type: string, event: Json, reading: Reading): void {
  const response = object(event.response);
  reading.identify(response.id, response.model);
  const terminal = TERMINAL_EVENT.exec(type)?.[1];
  if (terminal) readFinal(response, terminal === 'done' ? response.status : (response.status ?? terminal), reading);
  else if (isObject(event.item)) readItem(event.item, reading);
  else if (!type.endsWith('.delta')) return;
  else if (type.startsWith('response.reasoning')) reading.reasoning(event.delta);
  else if (type.includes('audio')) reading.otherOutput();
  else reading.text(event.delta);
}

export const openaiResponses: Format = {
  name: 'openai.responses',
  operation: 'chat',
  maker: 'openai',
  endings: ['responses'],
  path: /\/responses$/,
  certainPath: /\/openai\/(?:v1\/)?responses$/,
  fits(body, _route, headers) {
    if (body.has('model') && (body.has('input') || body.has('previous_response_id'))) return true;
    // A stored prompt or conversation supplies the rest.
    return (body.has('prompt') || body.has('conversation')) && Boolean(headers.get('x-stainless-lang'));
  },
  asked: (body) => ({ maxTokens: body.count('max_output_tokens') }),
  skim: skim(/error|se\.(?:completed|incomplete|failed|cancelled|done)/, /output_|refusal|audio/),
  read(json, reading) {
    if (typeof json.type === 'string' && json.type.startsWith('response.')) return readEvent(json.type, json, reading);
    if (json.object !== 'response' && !Array.isArray(json.output)) return;
    reading.identify(json.id, json.model);
    if (json.status === 'queued' || json.status === 'in_progress') reading.queued = true;
    else readFinal(json, json.status, reading);
  },
};
