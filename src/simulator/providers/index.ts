import type { Provider, ProviderName } from '../types.js';
import { anthropic } from './anthropic.js';
import { azure } from './azure.js';
import { bedrock } from './bedrock.js';
import { cohere } from './cohere.js';
import { gemini, vertex } from './google.js';
import { mistral } from './mistral.js';
import { groq, openai } from './openai.js';
import { openrouter } from './openrouter.js';

export const PROVIDERS: Record<ProviderName, Provider> = {
  openai,
  azure,
  groq,
  openrouter,
  mistral,
  anthropic,
  gemini,
  vertex,
  bedrock,
  cohere,
};
