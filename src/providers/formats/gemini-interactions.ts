import { count, isFilled, isObject, list, object, sum, type Json } from '../json/values.js';
import { boundedName } from '../names.js';
import { verdicts, type Reading } from '../reading.js';
import { skim, type Format } from './format.js';

const FINISHES = verdicts({
  silent: ['requires_action', 'requires_continuation'],
  output_limit: ['incomplete', 'budget_exceeded'],
  failed: ['failed', 'cancelled'],
});
const MODEL_NAME = /gemini|gemma|deep-research/;

function readContent(content: Json, reading: Reading): void {
  const { type } = content;
  if (type === 'text') reading.text(content.text);
  else if (typeof type === 'string' && type.startsWith('thought')) reading.reasoning(object(content.content).text);
  else if (type !== 'user_input') reading.otherOutput(content.arguments);
}

function readStep(step: Json, reading: Reading): void {
  if (step.type !== 'model_output') return readContent(step, reading);
  if (isFilled(step.error)) reading.fail(step);
  for (const content of list(step.content)) readContent(object(content), reading);
}

function readUsage(usage: Json, reading: Reading): void {
  const reasoning = count(usage.total_thought_tokens);
  reading.report({
    input: sum(count(usage.total_input_tokens), count(usage.total_tool_use_tokens)),
    output: sum(count(usage.total_output_tokens), reasoning),
    cacheRead: count(usage.total_cached_tokens),
    reasoning,
  });
}

function readFinal(interaction: Json, reading: Reading): void {
  for (const step of list(interaction.steps ?? interaction.outputs)) readStep(object(step), reading);
  readUsage(object(interaction.usage), reading);
  const [error] = list(interaction.errors);
  if (error) reading.fail({ error });
  reading.queued = interaction.status === 'queued' || interaction.status === 'in_progress';
  if (!reading.queued) reading.finish(interaction.status, FINISHES);
  reading.ended = true;
}

function read(json: Json, reading: Reading): void {
  const type = json.event_type;
  if (type === undefined) {
    if (typeof json.status !== 'string' || !(json.id || json.steps || json.outputs || json.usage)) return;
    reading.identify(json.id, json.model);
    return readFinal(json, reading);
  }
  const interaction = object(json.interaction);
  if (type !== 'error') reading.identify(interaction.id, interaction.model);
  // Early releases of the API spelled it without the d.
  if (type === 'interaction.completed' || type === 'interaction.complete') return readFinal(interaction, reading);
  const step = json.step ?? json.delta;
  if (isObject(step)) readStep(step, reading);
  readUsage(object(json.usage ?? object(json.metadata).total_usage), reading);
}

export const geminiInteractions: Format = {
  name: 'gemini.interactions',
  operation: 'generate_content',
  maker: 'gcp.gemini',
  endings: ['interactions'],
  path: /\/v\d\w*\/(?:projects\/[^/]+\/locations\/[^/]+\/)?interactions$/,
  hasSignature: (headers) => Boolean(headers.get('x-goog-api-key')),
  fits: (body) => body.has('input') && MODEL_NAME.test(boundedName(body.value('model') ?? body.value('agent')) ?? ''),
  asked: (body) => ({
    maxTokens: body.member('generation_config')?.count('max_output_tokens'),
    agent: body.value('agent'),
  }),
  skim: skim(/error|interaction\.|\[DONE\]/, /\.start|"text"/),
  read,
};
