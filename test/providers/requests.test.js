import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readRequest } from '../../dist/providers/requests.js';
import { recognise } from '../../dist/providers/routes.js';
import { CHAT_URL, headersOf } from './exchange.js';
import { BEDROCK, GEMINI, VERTEX } from './samples.js';

const OWN = 'https://shop.example';
const read = (url, body, headers) =>
  readRequest(recognise(url), body?.constructor === Object ? JSON.stringify(body) : body, headersOf(headers));
const estimate = (content) =>
  read(CHAT_URL, { model: 'm', messages: [{ role: 'user', content }] }).estimatedInputTokens;

test('top-level keys are found wherever they stand, past any look-alike', () => {
  const decoy = { model: 'decoy', stream: true, max_tokens: 1 };
  const tricky = fc.constantFrom(decoy, JSON.stringify(decoy), '\\', '\\"', '"}],"model":"decoy"', 'é漢'.repeat(5000));
  const filler = fc.array(fc.oneof(tricky, fc.jsonValue()));
  const wanted = fc.record(
    { model: fc.constantFrom('gpt-5', 'modèle'), stream: fc.boolean(), max_tokens: fc.nat() },
    { requiredKeys: ['model'] },
  );
  const members = fc
    .tuple(wanted, fc.record({ messages: filler, tools: filler, metadata: tricky }))
    .map(([settings, rest]) => Object.entries({ ...settings, ...rest }))
    .chain((entries) => fc.shuffledSubarray(entries, { minLength: entries.length }));
  const property = fc.property(members, fc.constantFrom(0, 2), (entries, indent) => {
    const request = Object.fromEntries(entries);
    const text = JSON.stringify(request, null, indent);
    for (const body of [
      text,
      Buffer.from(text),
      `\ufeff${text}`,
      Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`),
    ]) {
      const { model, stream, maxTokens } = read(`${OWN}/v1/chat/completions`, body);
      expect([model, stream, maxTokens]).toEqual([request.model, request.stream ?? false, request.max_tokens]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  [CHAT_URL, { model: 'm', max_completion_tokens: 5, n: 2 }, { maxTokens: 5, choices: 2 }],
  [`${OWN}/v1/responses`, { model: 'm', input: 'Hi', max_output_tokens: 5 }, { maxTokens: 5 }],
  [`${OWN}/v1/messages`, { model: 'm', messages: [], max_tokens: 0 }, { maxTokens: 0 }],
  [`${OWN}/v2/chat`, { model: 'command-a', messages: [], stream: true }, { stream: true }],
  [`${OWN}/v1/rerank`, { model: 'm', query: 'q', documents: [] }, { model: 'm' }],
  [`${VERTEX}/anthropic/models/claude:rawPredict`, { messages: [], stream: true }, { model: 'claude', stream: true }],
  [
    `${GEMINI}/models/g:generateContent`,
    { generationConfig: { responseSchema: { maxOutputTokens: 1 }, maxOutputTokens: 5 } },
    { model: 'g', maxTokens: 5 },
  ],
  [`${GEMINI}/interactions`, { agent: 'deep-research', input: 'Hi' }, { model: 'deep-research' }],
  [`${BEDROCK}/a.b/converse`, { inferenceConfig: { maxTokens: 5 } }, { maxTokens: 5 }],
  [`${BEDROCK}/a.b/invoke`, { textGenerationConfig: { maxTokenCount: 5 } }, { maxTokens: 5 }],
  [`${BEDROCK}/a.b/invoke`, { max_gen_len: 5 }, { maxTokens: 5 }],
  [CHAT_URL, undefined, { model: 'unknown', stream: false }],
  [`${OWN}/v1/models/g:streamGenerateContent`, undefined, { model: 'g', stream: true }],
])('%s with %j', (url, body, facts) => {
  expect(read(url, body)).toMatchObject(facts);
});

test.each([
  ['/v1/messages', { to: 'someone', text: 'Hi' }],
  ['/messages', { model: 'Civic', messages: ['For sale'] }],
  ['/v1/messages', undefined],
  ['/v1/responses', { survey: 1, input: 'Good', answers: [{ model: 'Civic' }] }],
  ['/v1/responses', undefined],
  ['/v1/chat', { message: 'Hi' }],
  ['/v2/chat', { model: 'gpt-5', messages: [] }],
  ['/v1/chat', { message: 'Hi', model: { toString: 1 } }],
  ['/v1/embed', { url: 'https://video.example' }],
  ['/v1/interactions', { model: 'Civic', input: 'click' }],
  ['/tasks/completions', { done: true }],
  ['/model/7/invoke', { rows: [] }],
  ['/v1/chat/completions', 'a=1&b=2'],
])("someone's own %s with %j is not a model request", (path, body) => {
  expect(read(OWN + path, body)).toBeUndefined();
});

test("an SDK's own header vouches for a request on any host", () => {
  expect(read(`${OWN}/v1/messages`, undefined, { 'anthropic-version': '1' }).model).toBe('unknown');
  expect(read(`${OWN}/v2/chat`, { model: 'mine' }, { 'x-fern-sdk-name': 'cohere-ai' }).model).toBe('mine');
});

test('a model name is bounded and printable', () => {
  expect(read(CHAT_URL, { model: `a\n\u001b${'b'.repeat(500)}` }).model).toBe(`a  ${'b'.repeat(197)}`);
  expect(read(CHAT_URL, { model: 'b'.repeat(1e6) }).model).toBe('unknown');
  expect(read(CHAT_URL, { model: { name: 'm' } }).model).toBe('unknown');
});

describe('the input estimate', () => {
  test('is about a token for four bytes, in any script', () => {
    expect(estimate('word '.repeat(8000)) / 10_000).toBeCloseTo(1, 2);
    expect(estimate('x'.repeat(40_000)) / 10_000).toBeCloseTo(1, 2);
    expect(estimate('漢'.repeat(4000)) / 3000).toBeCloseTo(1, 1);
  });

  test.each([
    { image_url: { url: `data:image/png;base64,${'A'.repeat(1e7)}` } },
    { source: { type: 'base64', data: 'A'.repeat(1e6) } },
    { anything: Buffer.from('some picture'.repeat(1e5)).toString('base64') },
  ])('does not count media by its length (%#)', (part) => {
    expect(estimate([part]) / 1000).toBeCloseTo(1, 1);
  });
});
