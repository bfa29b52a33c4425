import type { Route } from '../types.js';
import { anthropicMessages } from './anthropic.js';
import { bedrockConverse } from './bedrock-converse.js';
import { bedrockEmbeddings, bedrockInvoke, bedrockRerank } from './bedrock-invoke.js';
import { cohereChat } from './cohere-chat.js';
import { cohereEmbed, cohereRerank } from './cohere-search.js';
import type { Format } from './format.js';
import { geminiEmbeddings, vertexEmbeddings } from './gemini-embeddings.js';
import { geminiInteractions } from './gemini-interactions.js';
import { geminiGenerate } from './gemini.js';
import { mistralOnVertex } from './mistral-vertex.js';
import { openaiChat, openaiCompletions } from './openai-chat.js';
import { openaiEmbeddings } from './openai-embeddings.js';
import { openaiResponses } from './openai-responses.js';

/** The first whose path matches is taken. */
export const FORMATS: readonly Format[] = [
  openaiChat,
  openaiCompletions,
  openaiResponses,
  openaiEmbeddings,
  anthropicMessages,
  geminiGenerate,
  geminiEmbeddings,
  vertexEmbeddings,
  geminiInteractions,
  mistralOnVertex,
  bedrockConverse,
  bedrockEmbeddings,
  bedrockRerank,
  bedrockInvoke,
  cohereChat,
  cohereEmbed,
  cohereRerank,
];

const BY_NAME = new Map(FORMATS.map((format) => [format.name, format]));

/** Routes come only from `recognise`, so the name is always in the list. */
export function formatOf(route: Route): Format {
  return BY_NAME.get(route.format) as Format;
}

export function generates(route: Route): boolean {
  return route.operation !== 'embeddings' && route.operation !== 'rerank';
}
