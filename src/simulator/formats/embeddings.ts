import { createHash } from 'node:crypto';
import type { Format } from '../types.js';
import { openaiRoute } from './openai-route.js';

const DEFAULT_DIMENSIONS = 8;
const MAX_DIMENSIONS = 8192;

/** A unit vector that depends on the input alone. It says nothing of its meaning. */
function vectorOf(input: unknown, dimensions: unknown): Float32Array {
  const outputLength = typeof dimensions === 'number' ? Math.min(dimensions, MAX_DIMENSIONS) : DEFAULT_DIMENSIONS;
  const bytes = createHash('shake256', { outputLength }).update(JSON.stringify(input)).digest();
  const vector = Float32Array.from(bytes, (byte) => byte - 127.5);
  const length = Math.hypot(...vector);
  return vector.map((value) => value / length);
}

const listOf = (input: unknown): unknown[] => [input ?? []].flat();

export const openaiEmbeddings: Format = {
  api: 'openai.embeddings',
  route: openaiRoute('/embeddings'),
  prompt: ({ input }) => [input],
  body({ usage, reportsUsage }, { id, body, model, provider }) {
    const data = listOf(body.input).map((input, index) => {
      const vector = vectorOf(input, body.dimensions);
      const embedding = body.encoding_format === 'base64' ? Buffer.from(vector.buffer).toString('base64') : [...vector];
      return { object: 'embedding', index, embedding };
    });
    return {
      id: provider === 'mistral' ? `embd-sim${id}` : undefined,
      object: 'list',
      data,
      model,
      usage: reportsUsage ? { prompt_tokens: usage.input, total_tokens: usage.input } : undefined,
    };
  },
};

export const cohereEmbed: Format = {
  api: 'cohere.embed',
  route: (pathname) => (pathname.endsWith('/v2/embed') ? { provider: 'cohere' } : undefined),
  prompt: ({ texts }) => [texts],
  body: ({ usage, reportsUsage }, { id, body }) => ({
    id: `sim-${id}`,
    response_type: 'embeddings_by_type',
    embeddings: { float: listOf(body.texts).map((text) => [...vectorOf(text, body.output_dimension)]) },
    texts: body.texts,
    meta: { api_version: { version: '2' }, billed_units: reportsUsage ? { input_tokens: usage.input } : undefined },
  }),
};
