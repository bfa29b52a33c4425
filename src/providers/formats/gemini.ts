// generateContent, on the Gemini API and on Vertex.
import { count, isObject, list, object, sum, type Json } from '../json/values.js';
import { verdicts, type Reading } from '../reading.js';
import type { Format } from './format.js';

const FINISHES = verdicts({
  silent: ['CONTINUATION'],
  output_limit: ['MAX_TOKENS'],
  filtered: [
    'SAFETY',
    'RECITATION',
    'BLOCKLIST',
    'PROHIBITED_CONTENT',
    'SPII',
    'LANGUAGE',
    'MODEL_ARMOR',
    'IMAGE_SAFETY',
    'IMAGE_PROHIBITED_CONTENT',
    'IMAGE_RECITATION',
    'IMAGE_OTHER',
  ],
  failed: [
    'MALFORMED_FUNCTION_CALL',
    'MALFORMED_RESPONSE',
    'UNEXPECTED_TOOL_CALL',
    'TOO_MANY_TOOL_CALLS',
    'MISSING_THOUGHT_SIGNATURE',
    'NO_IMAGE',
    'OTHER',
  ],
});
/** Whatever its reason, a blocked prompt was filtered. */
const NO_VERDICTS = verdicts({});

/** Google's gRPC-style clients ask for enums as numbers. The two APIs agree on the first five only. */
const NUMBERED = [undefined, 'STOP', 'MAX_TOKENS', 'SAFETY', 'RECITATION', 'OTHER'];
const LATER_NUMBERED = ['BLOCKLIST', 'PROHIBITED_CONTENT', 'SPII', 'MALFORMED_FUNCTION_CALL'];
const VERTEX_NUMBERED = [...NUMBERED, ...LATER_NUMBERED, 'MODEL_ARMOR'];
const GEMINI_NUMBERED = [...NUMBERED, 'LANGUAGE', ...LATER_NUMBERED, 'IMAGE_SAFETY', 'UNEXPECTED_TOOL_CALL'];

const PART_METADATA = new Set(['text', 'thought', 'thoughtSignature', 'partMetadata']);

function readPart(part: Json, reading: Reading): void {
  if (part.thought) return reading.reasoning(part.text);
  reading.text(part.text);
  for (const key in part) if (!PART_METADATA.has(key)) reading.otherOutput();
}

function finishReason(reason: unknown, json: Json): unknown {
  if (typeof reason !== 'number') return reason === 'FINISH_REASON_UNSPECIFIED' ? undefined : reason;
  // Only Vertex dates its answers.
  return reason && ((json.createTime ? VERTEX_NUMBERED : GEMINI_NUMBERED)[reason] ?? 'UNKNOWN');
}

function readUsage(usage: Json, reading: Reading): void {
  const reasoning = count(usage.thoughtsTokenCount);
  reading.report({
    input: sum(count(usage.promptTokenCount), count(usage.toolUsePromptTokenCount)),
    output: sum(count(usage.candidatesTokenCount), reasoning),
    cacheRead: count(usage.cachedContentTokenCount),
    reasoning,
  });
}

function read(json: Json, reading: Reading): void {
  if (!json.candidates && !json.usageMetadata && !json.promptFeedback) return;
  reading.identify(json.responseId, json.modelVersion);
  if (isObject(json.usageMetadata)) readUsage(json.usageMetadata, reading);
  for (const item of list(json.candidates)) {
    const candidate = object(item);
    for (const part of list(object(candidate.content).parts)) readPart(object(part), reading);
    const reason = finishReason(candidate.finishReason, json);
    reading.choice(candidate.index, reason, FINISHES);
    if (typeof reason === 'string' && reason.startsWith('MALFORMED_')) reading.judge('failed', reason);
  }
  const { blockReason } = object(json.promptFeedback);
  if (!blockReason || blockReason === 'BLOCKED_REASON_UNSPECIFIED') return;
  reading.finish(blockReason, NO_VERDICTS);
  reading.judge('filtered');
  reading.ended = true;
}

export const geminiGenerate: Format = {
  name: 'gemini.generate',
  operation: 'generate_content',
  maker: 'gcp.gemini',
  endings: ['generateContent', 'streamGenerateContent'],
  path: /\/(?:models|tunedModels|endpoints)\/(?<model>.+):(?:(?<stream>streamG)|g)enerateContent$/,
  certainPath: /Content$/,
  fits: () => true,
  asked(body) {
    const config = body.member('generationConfig') ?? body.member('generation_config');
    return {
      maxTokens: config?.count('maxOutputTokens') ?? config?.count('max_output_tokens'),
      choices: config?.count('candidateCount') ?? config?.count('candidate_count'),
    };
  },
  skim: { answering: /error|Reason"/g },
  jsonStream: 'array',
  read,
};
