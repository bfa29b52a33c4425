import { expect, test } from 'vitest';
import { recognise } from '../../dist/providers/routes.js';
import { BEDROCK, GEMINI, VERTEX } from './samples.js';

const ARN = 'arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/abc';

test.each([
  ['https://api.openai.com/v1/chat/completions', { format: 'openai.chat', provider: 'openai', port: 443 }],
  ['https://EU.api.openai.com/v1/responses/', { format: 'openai.responses', host: 'eu.api.openai.com', region: 'eu' }],
  ['https://api.openai.com/v1/completions', { operation: 'text_completion' }],
  ['https://api.mistral.ai/v1/chat/completions#stream', { format: 'openai.chat', provider: 'mistral_ai' }],
  ['https://api.groq.com/openai/v1/chat/completions', { provider: 'groq' }],
  [
    'https://shop.openai.azure.com/openai/deployments/big/embeddings?v=1',
    { provider: 'azure.ai.openai', model: 'big' },
  ],
  ['https://shop.services.ai.azure.com/anthropic/v1/messages', { format: 'anthropic.messages' }],
  ['https://bedrock-mantle.us-west-2.api.aws/anthropic/v1/messages', { provider: 'aws.bedrock', region: 'us-west-2' }],
  ['http://user:word@[::1]:8080/v1/messages?beta=true', { provider: 'anthropic', host: '::1', port: 8080 }],
  [`${GEMINI}/models/gemini-2.5-pro%3AstreamGenerateContent?alt=sse`, { model: 'gemini-2.5-pro', stream: true }],
  [`${GEMINI}/models/gemini-embedding-001:batchEmbedContents`, { operation: 'embeddings' }],
  [`${GEMINI}/openai/chat/completions`, { format: 'openai.chat', provider: 'gcp.gemini' }],
  [`${GEMINI}/interactions`, { format: 'gemini.interactions' }],
  [`${VERTEX}/anthropic/models/claude@1:streamRawPredict`, { model: 'claude@1', stream: true, region: 'us-east5' }],
  [`${VERTEX}/mistralai/models/mistral-small:rawPredict`, { format: 'mistral.vertex', provider: 'gcp.vertex_ai' }],
  [`${VERTEX}/google/models/text-embedding-005:predict`, { operation: 'embeddings', project: 'shop' }],
  [`${BEDROCK}/${encodeURIComponent(ARN)}/converse-stream`, { model: ARN, stream: true, region: 'us-east-1' }],
  [`${BEDROCK}/amazon.titan-embed-text-v2%3A0/invoke`, { operation: 'embeddings' }],
  [`${BEDROCK}/cohere.rerank-v3-5%3A0/invoke`, { operation: 'rerank' }],
  ['https://api.cohere.com/v2/rerank', { operation: 'rerank', provider: 'cohere' }],
  ['https://api.openai.com.example.net/v1/embeddings', { knownHost: undefined }],
])('%s is a model call', (url, route) => {
  expect(recognise(url)).toMatchObject(route);
});

test.each([
  'https://api.anthropic.com/v1/messages/count_tokens',
  'https://api.anthropic.com/v1/messages/batches',
  'https://api.openai.com/v1/threads/thread_1/messages',
  'https://api.openai.com/v1/responses/input_tokens',
  'https://api.openai.com/v1/responses/resp_1/cancel',
  'https://api.openai.com/v1/chat/completions/chatcmpl-1',
  `${GEMINI}/models/gemini-2.5-pro:countTokens`,
  `${GEMINI}/models/gemini-2.5-pro:batchGenerateContent`,
  `${VERTEX}/anthropic/models/count-tokens:rawPredict`,
  `${VERTEX}/google/models/imagen-4:predict`,
  `${BEDROCK}/amazon.nova-lite-v1/count-tokens`,
  'https://shop.example/search?next=/v1/chat/completions',
  'https://shop.example/#/v1/chat/completions',
  'https://shop.example/%E0%A4%A',
  'https://messages',
  'ftp://shop.example/v1/messages',
  '/v1/messages',
  '',
])('%j is not', (url) => {
  expect(recognise(url)).toBeUndefined();
});

test('a route is shared by URLs that differ in their query, and holds no secret', () => {
  const url = `https://me:MARKER@gateway.example/v1/models/m:generateContent`;
  expect(recognise(`${url}?key=MARKER`)).toBe(recognise(`${url}#MARKER`));
  expect(JSON.stringify(recognise(`${url}?key=MARKER`))).not.toContain('MARKER');
});

test('the cache lets old routes go', () => {
  const first = recognise('https://first.example/v1/messages');
  for (let i = 0; i < 2000; i++) recognise(`https://host${i}.example/v1/messages`);
  expect(recognise('https://first.example/v1/messages')).not.toBe(first);
});
