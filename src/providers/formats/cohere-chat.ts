// Cohere's chat, versions 1 and 2.
import { count, isFilled, isObject, list, object, type Json } from '../json/values.js';
import { boundedName } from '../names.js';
import { verdicts, type Reading } from '../reading.js';
import type { HeaderSource } from '../types.js';
import { skim, type Format } from './format.js';

const FINISHES = verdicts({
  output_limit: ['MAX_TOKENS', 'ERROR_LIMIT'],
  filtered: ['ERROR_TOXIC'],
  failed: ['ERROR', 'TIMEOUT'],
});
const EVENT_TYPE = /^(?:message|content|tool|citation|stream|text|search)-/;
const MODEL_NAME = /^(?:command|c4ai|cohere|north)|\baya\b/i;

export function isCohereClient(headers: HeaderSource): boolean {
  return /cohere/i.test(headers.get('x-fern-sdk-name') ?? headers.get('user-agent') ?? '');
}

/** The conventions ask for billed counts where both kinds are given. */
export function readCohereUsage(usage: Json, reading: Reading): void {
  const billed = object(usage.billed_units);
  const tokens = object(usage.tokens);
  const input = count(billed.input_tokens ?? tokens.input_tokens);
  const cached = count(usage.cached_tokens);
  reading.report({
    input,
    output: count(billed.output_tokens ?? tokens.output_tokens),
    // The cache count includes Cohere's own preamble, so it can pass the billed input that it should be a part of.
    cacheRead: cached !== undefined && cached <= (input ?? 0) ? cached : undefined,
  });
}

function readContent(content: Json, reading: Reading): void {
  if (content.thinking !== undefined) reading.reasoning(content.thinking);
  else if (content.text !== undefined) reading.text(content.text);
  else if (content.type !== 'text' && content.type !== 'thinking') reading.otherOutput();
}

function readMessage(message: Json, reading: Reading): void {
  if (isObject(message.content)) readContent(message.content, reading);
  for (const content of list(message.content)) readContent(object(content), reading);
  if (message.tool_plan) reading.reasoning(message.tool_plan);
  reading.text(message.text);
  if (isFilled(message.tool_calls ?? message.tool_call_delta ?? message.search_queries)) reading.otherOutput();
}

function readEnd(end: Json, reason: unknown, reading: Reading): void {
  readCohereUsage(object(end.usage ?? end.meta), reading);
  if (end.error) reading.fail(end);
  reading.finish(reason, FINISHES);
  reading.ended = true;
}

export function readCohereChat(json: Json, reading: Reading): void {
  const type = json.type ?? json.event_type;
  const isEvent = typeof type === 'string' && EVENT_TYPE.test(type);
  if (!isEvent && !json.finish_reason && !isObject(json.message) && typeof json.text !== 'string') return;
  reading.identify(json.id ?? json.generation_id, undefined);
  const delta = object(json.delta);
  if (type === 'message-end') return readEnd(delta, delta.finish_reason, reading);
  if (type === 'stream-end') {
    if (!reading.hasOutput) readMessage(object(json.response), reading);
    return readEnd(object(json.response), json.finish_reason, reading);
  }
  readMessage(object(delta.message ?? json.message ?? json), reading);
  if (!isEvent) readEnd(json, json.finish_reason, reading);
}

export const cohereChat: Format = {
  name: 'cohere.chat',
  operation: 'chat',
  maker: 'cohere',
  endings: ['chat'],
  path: /\/v[12]\/chat$/,
  hasSignature: isCohereClient,
  // Many apps have a /v1/chat of their own, with the same fields.
  fits: (body) =>
    (body.has('message') || body.isList('messages')) && MODEL_NAME.test(boundedName(body.value('model')) ?? ''),
  asked: (body) => ({ maxTokens: body.count('max_tokens') }),
  skim: skim(/error|e-end"|m-end"|\[DONE\]/, /"text"|tool-call/),
  jsonStream: 'lines',
  read: readCohereChat,
};
