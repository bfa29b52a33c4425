// Cohere's embed and rerank. Jina, Voyage and vLLM serve the same rerank.
import { object, type Json } from '../json/values.js';
import type { Reading } from '../reading.js';
import { isCohereClient, readCohereUsage } from './cohere-chat.js';
import type { Format } from './format.js';
import { readInputUsage } from './openai-embeddings.js';

function read(json: Json, reading: Reading): void {
  if (json.embeddings || json.results || json.data) reading.identify(json.id, json.model);
  readInputUsage(json, reading);
  readCohereUsage(object(json.meta), reading);
}

const shared = { maker: 'cohere', hasSignature: isCohereClient, ends: ['meta', 'usage'], read };

export const cohereEmbed: Format = {
  ...shared,
  name: 'cohere.embed',
  operation: 'embeddings',
  endings: ['embed'],
  path: /\/v[12]\/embed$/,
  fits: (body) => body.has('model') && (body.isList('texts') || body.has('input_type')),
};

export const cohereRerank: Format = {
  ...shared,
  name: 'cohere.rerank',
  operation: 'rerank',
  endings: ['rerank'],
  path: /\/v[12]\/rerank$/,
  fits: (body) => body.has('model') && body.has('query') && body.isList('documents'),
};
