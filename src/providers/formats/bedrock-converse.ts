import { isObject, list, object, type Json } from '../json/values.js';
import { verdicts, type Reading } from '../reading.js';
import { withCache } from './anthropic.js';
import { skim, type Format } from './format.js';

const FINISHES = verdicts({
  silent: ['refusal'],
  output_limit: ['max_tokens', 'model_context_window_exceeded'],
  filtered: ['content_filtered', 'guardrail_intervened'],
  failed: ['malformed_model_output', 'malformed_tool_use'],
});

function readBlock(block: Json, reading: Reading): void {
  if ('text' in block) return reading.text(block.text);
  const thought = block.reasoningContent;
  if (isObject(thought)) reading.reasoning(thought.text ?? object(thought.reasoningText).text);
  else if (Object.keys(block).length > 0) reading.otherOutput(object(block.toolUse).input);
}

function readUsage(usage: Json, reading: Reading): void {
  const read = usage.cacheReadInputTokens ?? usage.cacheReadInputTokenCount;
  const written = usage.cacheWriteInputTokens ?? usage.cacheWriteInputTokenCount;
  reading.report(withCache(usage.inputTokens, read, written, usage.outputTokens));
}

/** An event comes as `{ [its type]: its payload }`, which is also how Nova streams through Invoke. */
export function readConverse(json: Json, reading: Reading): void {
  if (json.contentBlockDelta) {
    readBlock(object(object(json.contentBlockDelta).delta), reading);
  } else if (json.contentBlockStart) {
    readBlock(object(object(json.contentBlockStart).start), reading);
  } else if (json.messageStop) {
    reading.finish(object(json.messageStop).stopReason, FINISHES);
    reading.ended = true;
  } else if (json.output || json.stopReason) {
    for (const block of list(object(object(json.output).message).content)) readBlock(object(block), reading);
    reading.finish(json.stopReason, FINISHES);
    readUsage(object(json.usage), reading);
  } else if (json.metadata) {
    readUsage(object(object(json.metadata).usage), reading);
  } else if (!json.messageStart && !json.contentBlockStop) {
    return;
  }
  reading.recognised = true;
}

export const bedrockConverse: Format = {
  name: 'bedrock.converse',
  operation: 'chat',
  maker: 'aws.bedrock',
  endings: ['converse', 'converse-stream'],
  path: /\/model\/(?<model>.+)\/converse(?<stream>-stream)?$/,
  certainPath: /\/model\/(?:arn:|[\w-]+\.)/,
  hasSignature: (headers) => Boolean(headers.get('amz-sdk-invocation-id')),
  fits: (body, route) => body.isList('messages') || route.certain === true,
  asked: (body) => ({ maxTokens: body.member('inferenceConfig')?.count('maxTokens') }),
  skim: skim(/stopReason|"usage"/, /"delta"\s*:\s*\{\s*"(?!reasoningContent)|"start"/),
  read: readConverse,
};
