import type { Format } from './format.js';
import { openaiChat } from './openai-chat.js';

/** Mistral's own API is Chat Completions. On Vertex, it and AI21 keep that body under another path. */
export const mistralOnVertex: Format = {
  ...openaiChat,
  name: 'mistral.vertex',
  maker: 'mistral_ai',
  endings: ['rawPredict', 'streamRawPredict'],
  path: /\/publishers\/(?:mistralai|ai21)\/models\/(?<model>[^/]+):(?:(?<stream>streamR)|r)awPredict$/,
  certainPath: /\/publishers\//,
  fits: () => true,
};
