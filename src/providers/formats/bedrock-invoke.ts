// InvokeModel carries each model family's own body. They are told apart by shape, since an ARN names no family.
import type { Usage } from '../../events/events.js';
import type { Members } from '../json/members.js';
import { count, isObject, list, object, sum, type Json } from '../json/values.js';
import { verdicts, type Reading } from '../reading.js';
import type { HeaderSource } from '../types.js';
import { readAnthropic, withCache } from './anthropic.js';
import { bedrockConverse, readConverse } from './bedrock-converse.js';
import { readCohereChat } from './cohere-chat.js';
import type { Asked, Format } from './format.js';
import { readChat } from './openai-chat.js';

const FINISHES = verdicts({
  output_limit: ['length', 'max_tokens', 'LENGTH', 'MAX_TOKENS'],
  filtered: ['content_filter', 'content_filtered', 'CONTENT_FILTERED', 'ERROR_TOXIC'],
  failed: ['ERROR'],
});
const ANTHROPIC_TYPE = /^(?:message|content_block|error)/;
const CONVERSE_KEYS = ['contentBlockDelta', 'contentBlockStart', 'contentBlockStop', 'messageStart', 'messageStop'];

/** Llama, Titan, Mistral, Command and Claude's text completions differ only in their field names. */
function readCompletion(result: Json, reading: Reading): boolean {
  const text = result.generation ?? result.outputText ?? result.completion ?? result.text;
  reading.text(text);
  reading.choice(result.index, result.stop_reason ?? result.completionReason ?? result.finish_reason, FINISHES);
  return typeof text === 'string';
}

function readCompletions(json: Json, reading: Reading): void {
  let known = false;
  let output = count(json.generation_token_count ?? json.totalOutputTextTokenCount);
  for (const result of list(json.results ?? json.outputs ?? json.generations ?? [json])) {
    known = readCompletion(object(result), reading) || known;
    output = sum(output, count(object(result).tokenCount));
  }
  reading.report({ input: count(json.prompt_token_count ?? json.inputTextTokenCount), output });
  // An image, or a family that we do not know: any body but an error's is its answer.
  const isAnswer = Object.keys(json).length > 0 && typeof json.message !== 'string';
  if (!known && !reading.recognised && isAnswer) reading.otherOutput();
  reading.recognised ||= known || reading.hasOutput;
}

function read(json: Json, reading: Reading): void {
  if (json.choices) readChat(json, reading);
  else if (typeof json.type === 'string' && ANTHROPIC_TYPE.test(json.type)) readAnthropic(json, reading);
  else if (object(json.output).message || CONVERSE_KEYS.some((key) => key in json)) readConverse(json, reading);
  else if (object(json.metadata).usage) readConverse(json, reading);
  else if (json.event_type || json.chat_history) readCohereChat(json, reading);
  else readCompletions(json, reading);

  const metrics = json['amazon-bedrock-invocationMetrics'];
  if (!isObject(metrics)) return;
  const { inputTokenCount, cacheReadInputTokenCount, cacheWriteInputTokenCount, outputTokenCount } = metrics;
  reading.recognised = reading.ended = true;
  fillUsage(withCache(inputTokenCount, cacheReadInputTokenCount, cacheWriteInputTokenCount, outputTokenCount), reading);
}

/** Bedrock's counts are the billed ones. They do not always name the cache, and then the model's own input count holds. */
function fillUsage(counts: Usage, reading: Reading): void {
  const cached = reading.usage?.cacheRead || reading.usage?.cacheWrite;
  reading.report(cached ? { output: counts.output } : counts);
}

function readHeaders(headers: HeaderSource, reading: Reading): void {
  const tokens = (kind: string) => Number(headers.get(`x-amzn-bedrock-${kind}-token-count`) || NaN);
  const input = tokens('input');
  if (Number.isNaN(input)) return;
  fillUsage(withCache(input, tokens('cache-read-input'), tokens('cache-write-input'), tokens('output')), reading);
}

function asked(body: Members): Asked {
  const config = body.member('inferenceConfig') ?? body.member('textGenerationConfig');
  return {
    maxTokens:
      body.count('max_tokens') ??
      body.count('max_completion_tokens') ??
      body.count('max_gen_len') ??
      body.count('max_tokens_to_sample') ??
      config?.count('maxTokens') ??
      config?.count('max_new_tokens') ??
      config?.count('maxTokenCount'),
  };
}

export const bedrockInvoke: Format = {
  name: 'bedrock.invoke',
  operation: 'chat',
  maker: 'aws.bedrock',
  endings: ['invoke', 'invoke-with-response-stream'],
  path: /\/model\/(?<model>.+)\/invoke(?<stream>-with-response-stream)?$/,
  certainPath: /\/model\/(?:arn:aws|(?:[a-z-]+\.)?[a-z][a-z\d]+\.[a-z][\w.]*-)|-with-response-stream$/,
  hasSignature: bedrockConverse.hasSignature,
  fits: (body, route) => route.certain === true || body.has('anthropic_version'),
  asked,
  skim: { answering: /error|eason"\s*:\s*"|Metrics|message_|"ping"/g },
  read,
  readHeaders,
};

export const bedrockEmbeddings: Format = {
  ...bedrockInvoke,
  name: 'bedrock.embeddings',
  operation: 'embeddings',
  path: /\/model\/(?=.*embed)(?<model>.+)\/invoke$/,
  ends: ['inputTextTokenCount'],
  read(json, reading) {
    reading.recognised ||= Object.keys(json).length > 0;
    reading.report({ input: count(json.inputTextTokenCount) });
  },
};

export const bedrockRerank: Format = {
  ...bedrockEmbeddings,
  name: 'bedrock.rerank',
  operation: 'rerank',
  path: /\/model\/(?=.*rerank)(?<model>.+)\/invoke$/,
};
