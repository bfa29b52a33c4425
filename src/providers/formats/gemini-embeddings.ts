import { count, list, object, sum } from '../json/values.js';
import type { Format } from './format.js';

export const geminiEmbeddings: Format = {
  name: 'gemini.embeddings',
  operation: 'embeddings',
  maker: 'gcp.gemini',
  endings: ['embedContent', 'batchEmbedContents'],
  path: /\/models\/(?<model>.+):(?:embedContent|batchEmbedContents)$/,
  certainPath: /Contents?$/,
  fits: () => true,
  ends: ['usageMetadata'],
  read(json, reading) {
    if (json.embedding || json.embeddings) reading.recognised = true;
    reading.report({ input: count(object(json.usageMetadata).promptTokenCount) });
  },
};

/** Each vector has its own token count, so the two ends of the body are not enough. */
export const vertexEmbeddings: Format = {
  name: 'vertex.embeddings',
  operation: 'embeddings',
  maker: 'gcp.vertex_ai',
  endings: ['predict'],
  path: /\/publishers\/google\/models\/(?<model>[^/]*embedding[^/]*):predict$/,
  certainPath: /\/publishers\//,
  fits: () => true,
  read(json, reading) {
    if (Array.isArray(json.predictions)) reading.recognised = true;
    let input: number | undefined;
    for (const prediction of list(json.predictions)) {
      input = sum(input, count(object(object(object(prediction).embeddings).statistics).token_count));
    }
    reading.report({ input });
  },
};
