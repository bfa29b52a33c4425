import { createRequire } from 'node:module';

// Each import is written out, so that a bundler can follow it.
const IMPORTS = {
  openai: () => import('openai'),
  'openai-v4': () => import('openai-v4'),
  'openai-v5': () => import('openai-v5'),
  'openai-v6': () => import('openai-v6'),
  '@anthropic-ai/sdk': () => import('@anthropic-ai/sdk'),
  '@google/genai': () => import('@google/genai'),
  '@mistralai/mistralai': () => import('@mistralai/mistralai'),
  'groq-sdk': () => import('groq-sdk'),
  'cohere-ai': () => import('cohere-ai'),
  '@aws-sdk/client-bedrock-runtime': () => import('@aws-sdk/client-bedrock-runtime'),
  ai: () => import('ai'),
  '@ai-sdk/openai': () => import('@ai-sdk/openai'),
  '@ai-sdk/anthropic': () => import('@ai-sdk/anthropic'),
  '@langchain/openai': () => import('@langchain/openai'),
  axios: () => import('axios'),
  'node-fetch': () => import('node-fetch'),
  undici: () => import('undici'),
};

export const loader = (commonjs) => async (name) => (commonjs ? createRequire(import.meta.url)(name) : IMPORTS[name]());
