import type { Format } from '../types.js';
import { anthropicMessages } from './anthropic.js';
import { bedrockConverse, bedrockInvoke } from './bedrock.js';
import { cohereChat } from './cohere.js';
import { cohereEmbed, openaiEmbeddings } from './embeddings.js';
import { geminiGenerate } from './gemini.js';
import { openaiChat } from './openai-chat.js';
import { openaiResponses } from './openai-responses.js';

export const FORMATS: Format[] = [
  openaiChat,
  openaiResponses,
  openaiEmbeddings,
  anthropicMessages,
  geminiGenerate,
  bedrockConverse,
  bedrockInvoke,
  cohereChat,
  cohereEmbed,
];
