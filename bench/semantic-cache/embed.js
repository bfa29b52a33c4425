import { join } from 'node:path';
import { env, pipeline } from '@huggingface/transformers';

export const MODEL = 'Xenova/all-MiniLM-L6-v2';

env.cacheDir = join(import.meta.dirname, '.cache');
const extract = await pipeline('feature-extraction', MODEL, { dtype: 'fp32' });
const known = new Map();

export async function embed(text) {
  if (!known.has(text)) known.set(text, (await extract(text, { pooling: 'mean', normalize: true })).data);
  return known.get(text);
}
