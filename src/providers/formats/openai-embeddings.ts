import { count, object, type Json } from '../json/values.js';
import type { Reading } from '../reading.js';
import type { Format } from './format.js';

/** Voyage and Jina give only a total, which for an embedding or a ranking is all input. */
export function readInputUsage(json: Json, reading: Reading): void {
  const usage = object(json.usage);
  reading.report({ input: count(usage.prompt_tokens) ?? count(usage.total_tokens) });
}

export const openaiEmbeddings: Format = {
  name: 'openai.embeddings',
  operation: 'embeddings',
  maker: 'openai',
  endings: ['embeddings'],
  path: /(?:\/deployments\/(?<model>[^/]+))?\/embeddings$/,
  certainPath: /\/openai\/(?:deployments|v1)\//,
  fits: (body, route) => body.has('input') && (body.has('model') || route.certain === true),
  ends: ['usage', 'model'],
  read(json, reading) {
    if (Array.isArray(json.data) || json.usage) reading.identify(json.id, json.model);
    readInputUsage(json, reading);
  },
};
