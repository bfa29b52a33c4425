// Chat Completions and legacy completions: OpenAI, Azure, Mistral, Groq, OpenRouter, vLLM and the other compatibles.
import type { Members } from '../json/members.js';
import { count, isFilled, isObject, list, object, type Json } from '../json/values.js';
import { verdicts, type Reading } from '../reading.js';
import { skim, type Asked, type Format } from './format.js';

const FINISHES = verdicts({
  output_limit: ['length', 'model_length', 'max_tokens'],
  filtered: ['content_filter', 'content_filtered'],
  failed: ['error', 'abort', 'aborted', 'insufficient_system_resource'],
});

function readUsage(usage: Json, reading: Reading): void {
  const input = count(usage.prompt_tokens);
  const prompt = object(usage.prompt_tokens_details);
  let output = count(usage.completion_tokens);
  let reasoning = count(object(usage.completion_tokens_details).reasoning_tokens);
  // Gemini and xAI leave reasoning out of the completion count, but not out of the total.
  const uncounted = (count(usage.total_tokens) ?? 0) - (input ?? Infinity) - (output ?? Infinity);
  if (output !== undefined && uncounted > 0) {
    output += uncounted;
    reasoning ??= uncounted;
  }
  const cacheRead = count(prompt.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens);
  reading.report({ input, output, reasoning, cacheRead, cacheWrite: count(prompt.cache_write_tokens) });
}

function readPart(part: Json, reading: Reading): void {
  if (part.type === 'text') reading.text(part.text);
  else if (part.type === 'thinking' || part.type === 'reasoning') reading.reasoning();
  else reading.otherOutput();
}

function readMessage(message: Json, reading: Reading): void {
  reading.text(message.content);
  for (const part of list(message.content)) readPart(object(part), reading);
  reading.text(message.refusal);
  const thought = message.reasoning_content || message.reasoning;
  if (thought || isFilled(message.reasoning_details)) reading.reasoning(thought);
  for (const call of list(message.tool_calls)) reading.otherOutput(object(object(call).function).arguments);
  if (isFilled(message.function_call)) reading.otherOutput(object(message.function_call).arguments);
  if (isFilled(message.audio) || isFilled(message.images)) reading.otherOutput();
}

export function readChat(json: Json, reading: Reading): void {
  const groq = object(json.x_groq);
  if (groq.error) reading.fail(groq);
  const usage = json.usage ?? groq.usage;
  if (isObject(usage)) readUsage(usage, reading);
  if (!Array.isArray(json.choices)) return;
  reading.identify(json.id, json.model);
  for (const item of json.choices) {
    const choice = object(item);
    if (isFilled(choice.error)) reading.fail(choice);
    readMessage(object(choice.delta ?? choice.message), reading);
    reading.text(choice.text);
    // Bedrock's own chat models have only `stop_reason`. In vLLM that is the stop string, beside a finish reason.
    const reason = 'finish_reason' in choice ? choice.finish_reason : choice.stop_reason;
    reading.choice(choice.index, reason, FINISHES);
  }
}

function asked(body: Members): Asked {
  return { maxTokens: body.count('max_completion_tokens') ?? body.count('max_tokens'), choices: body.count('n') };
}

const shared = {
  maker: 'openai',
  endings: ['completions'],
  asked,
  read: readChat,
  endsWithDone: true as const,
  skim: skim(
    /error|_reason"\s*:\s*"[^"]|\[DONE\]/,
    /"(?:content|text|refusal)"\s*:\s*(?:"[^"]|\[)|"(?:tool_calls|function_call|audio|images)"\s*:\s*[[{]/,
  ),
};

export const openaiChat: Format = {
  ...shared,
  name: 'openai.chat',
  operation: 'chat',
  path: /(?:\/deployments\/(?<model>[^/]+))?\/(?:chat|v1\/agents)\/completions$/,
  certainPath: /\/chat\/completions$/,
  fits: (body) => body.isList('messages'),
};

export const openaiCompletions: Format = {
  ...shared,
  name: 'openai.completions',
  operation: 'text_completion',
  path: /(?:\/deployments\/(?<model>[^/]+))?\/completions$/,
  certainPath: /\/openai\/deployments\//,
  fits: (body, route) => body.has('prompt') && (body.has('model') || route.certain === true),
};
