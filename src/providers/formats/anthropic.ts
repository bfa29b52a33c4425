// Anthropic Messages, which Azure, Bedrock and Vertex serve too.
import type { Usage } from '../../events/events.js';
import { count, list, object, sum, type Json } from '../json/values.js';
import { verdicts, type Reading } from '../reading.js';
import { skim, type Format } from './format.js';

const FINISHES = verdicts({
  silent: ['refusal', 'pause_turn', 'compaction'],
  output_limit: ['max_tokens', 'model_context_window_exceeded', 'server_timeout'],
  failed: ['schema_enforcement_failed'],
});

/** For providers whose input count leaves out the cache. */
export function withCache(uncached: unknown, read: unknown, written: unknown, output: unknown): Usage {
  const cacheRead = count(read);
  const cacheWrite = count(written);
  return { input: sum(count(uncached), sum(cacheRead, cacheWrite)), output: count(output), cacheRead, cacheWrite };
}

/** A later event may repeat only some of the counts. */
function readUsage(usage: Json, output: unknown, reading: Reading): void {
  const { input, cacheRead, cacheWrite } = reading.usage ?? {};
  const uncached = input === undefined ? undefined : input - (cacheRead ?? 0) - (cacheWrite ?? 0);
  const counts = withCache(
    usage.input_tokens || (uncached ?? usage.input_tokens),
    usage.cache_read_input_tokens ?? cacheRead,
    usage.cache_creation_input_tokens ?? cacheWrite,
    output,
  );
  counts.reasoning = count(object(usage.output_tokens_details).thinking_tokens);
  reading.report(counts);
}

function readBlock(block: Json, reading: Reading): void {
  const { type } = block;
  if (type === 'text' || type === 'text_delta') reading.text(block.text);
  else if (type === 'thinking' || type === 'thinking_delta') reading.reasoning(block.thinking);
  else if (type === 'redacted_thinking' || type === 'signature_delta') reading.reasoning();
  else reading.otherOutput(block.partial_json);
}

function readMessage(message: Json, reading: Reading): void {
  reading.identify(message.id, message.model);
  for (const block of list(message.content)) readBlock(object(block), reading);
  reading.finish(message.stop_reason, FINISHES);
}

export function readAnthropic(json: Json, reading: Reading): void {
  const usage = object(json.usage);
  switch (json.type) {
    case 'message_start':
      readMessage(object(json.message), reading);
      // Its output count is a placeholder, which would pass for the total if the stream were cut.
      return readUsage(object(object(json.message).usage), undefined, reading);
    case 'content_block_start':
    case 'content_block_delta':
      reading.recognised = true;
      return readBlock(object(json.delta ?? json.content_block), reading);
    case 'message_delta':
      reading.finish(object(json.delta).stop_reason, FINISHES);
      return readUsage(usage, usage.output_tokens, reading);
    case 'message_stop':
      reading.recognised = reading.ended = true;
      return;
    default:
      if (json.type !== 'message' && !Array.isArray(json.content)) return;
      readMessage(json, reading);
      readUsage(usage, usage.output_tokens, reading);
  }
}

export const anthropicMessages: Format = {
  name: 'anthropic.messages',
  operation: 'chat',
  maker: 'anthropic',
  endings: ['messages', 'rawPredict', 'streamRawPredict'],
  path: /(?<!\/(?:threads|conversations|sessions|channels|chats)\/[^/]+)\/messages$|\/publishers\/anthropic\/models\/(?!count-tokens)(?<model>[^/]+):(?:(?<stream>streamR)|r)awPredict$/,
  certainPath: /\/anthropic\/(?:v1|models)\//,
  hasSignature: (headers) => Boolean(headers.get('anthropic-version')),
  fits: (body, route) => body.isList('messages') && body.has('max_tokens') && (body.has('model') || !!route.certain),
  asked: (body) => ({ maxTokens: body.count('max_tokens') }),
  skim: skim(/error|message_/, /text_delta|block_start/),
  read: readAnthropic,
};
