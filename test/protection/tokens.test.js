import { join } from 'node:path';
import { build } from 'esbuild';
import fc from 'fast-check';
import { countTokens } from 'gpt-tokenizer/model/gpt-4o';
import { describe, expect, test } from 'vitest';
import { PromptTooLargeError } from '../../dist/protection/errors.js';
import { calibrate, estimateTokens } from '../../dist/protection/tokens/estimate.js';
import { Tally } from '../../dist/protection/tokens/measure.js';
import { trimMessages } from '../../dist/protection/tokens/trim.js';
import { roughCount, sampledCount } from '../../dist/protection/tokens/text.js';
import { ROOT, runApp, scratchFolder } from '../support/run-app.js';

const words = (count) => 'word '.repeat(count).trim();
const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });

/** The header of a PNG, and a megabyte of padding. */
function png(width, height) {
  const bytes = Buffer.alloc(1 << 20);
  Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex').copy(bytes);
  bytes.writeUInt32BE(width, 16);
  bytes.writeUInt32BE(height, 20);
  return bytes;
}

describe('estimateTokens', () => {
  test("agrees with the tokenizer's own count of a chat", () => {
    const messages = [
      { role: 'system', content: 'Réponds en 日本語.' },
      user('What is 12345 × 678?'),
      assistant('Hm.'),
    ];
    expect(estimateTokens({ model: 'gpt-4o', messages })).toBe(countTokens(messages));
  });

  test.each([
    ['Responses', (text) => ({ model: 'gpt-5', instructions: text, input: 'Hi' })],
    ['Anthropic', (text) => ({ model: 'claude-haiku-4-5', system: [{ type: 'text', text }], messages: [user('Hi')] })],
    ['the Gemini SDK', (text) => ({ model: 'gemini-2.5-flash', contents: 'Hi', config: { systemInstruction: text } })],
    ['Bedrock', (text) => ({ modelId: 'amazon.nova-pro', system: [{ text }], messages: [user([{ text: 'Hi' }])] })],
    [
      'a tool',
      (text) => ({ model: 'gpt-4o', tools: [{ type: 'function', function: { name: 'f', description: text } }] }),
    ],
    ['a Gemini tool', (text) => ({ tools: [{ functionDeclarations: [{ name: 'f', description: text }] }] })],
    ['tool arguments', (text) => ({ messages: [assistant([{ type: 'tool_use', name: 'f', input: { id: text } }])] })],
    ['embeddings', (text) => ({ model: 'text-embedding-3-small', input: [text] })],
  ])('counts the text of %s', (_, request) => {
    const added = estimateTokens(request(words(1001))) - estimateTokens(request('word'));
    expect(added).toBeGreaterThanOrEqual(1000);
    expect(added).toBeLessThanOrEqual(1100);
  });

  const data = png(1024, 1024).toString('base64');
  const url = `data:image/png;base64,${data}`;
  test.each([
    ['gpt-4o', { type: 'image_url', image_url: { url } }, 765],
    ['gpt-4o', { type: 'image_url', image_url: { url, detail: 'low' } }, 85],
    ['gpt-4o', { type: 'input_image', image_url: `data:image/png;base64,${png(2048, 4096).toString('base64')}` }, 1105],
    ['claude-haiku-4-5', { type: 'image', source: { type: 'base64', data } }, 1399],
    ['anthropic.claude-haiku-4-5', { image: { format: 'png', source: { bytes: png(200, 200) } } }, 54],
    ['gemini-2.5-flash', { inlineData: { mimeType: 'image/png', data } }, 1032],
    ['gpt-4o', { type: 'image_url', image_url: { url: 'data:image/png;base64,broken' } }, 765],
    ['gpt-4o', { type: 'input_audio', input_audio: { data } }, 1500],
    ['claude-haiku-4-5', { type: 'document', source: { type: 'base64', data } }, 1500],
  ])('counts media for %s by its cost, not its length (%#)', (model, part, tokens) => {
    expect(estimateTokens([user([part])], { model }) - estimateTokens([user([])], { model })).toBe(tokens);
  });

  test('takes special tokens and endless words as plain text', () => {
    expect(estimateTokens('<|endoftext|>', { model: 'gpt-4o' })).toBeGreaterThan(1);
    expect(estimateTokens('a'.repeat(1_000_000), { model: 'gpt-4o' })).toBeGreaterThan(100_000);
  });

  test('refuses what is not a prompt', () => {
    const loop = {};
    loop.content = [loop];
    expect(() => estimateTokens(null)).toThrow(/must be a request/);
    expect(() => estimateTokens([loop])).toThrow(/nested/);
  });

  test('learns from reported usage, except where the provider added context of its own', () => {
    const request = { model: 'house-model', messages: [user(words(1000))] };
    const report = (sent, tokens) => calibrate(new Tally(sent.model, false).addRequest(sent), sent.model, tokens);
    report(request, 1500);
    report({ ...request, previous_response_id: 'resp_1' }, 90_000);
    expect(estimateTokens(request)).toBe(1500);
  });
});

describe('trimMessages', () => {
  const system = { role: 'system', content: words(10) };
  const exchanges = {
    chat: (id, text) => [
      { role: 'assistant', tool_calls: [{ id }, { id: `${id}b` }] },
      { role: 'tool', tool_call_id: id, content: text },
      { role: 'tool', tool_call_id: `${id}b`, content: text },
    ],
    responses: (id, text) => [
      { type: 'reasoning', id },
      { type: 'function_call', call_id: id },
      { type: 'function_call_output', call_id: id, output: text },
    ],
    anthropic: (id, text) => [assistant([{ type: 'tool_use', id }]), user([{ type: 'tool_result', content: text }])],
    gemini: (name, text) => [
      { role: 'model', parts: [{ functionCall: { name } }] },
      { role: 'user', parts: [{ functionResponse: { name, response: { text } } }] },
    ],
    bedrock: (id, text) => [
      assistant([{ toolUse: { toolUseId: id } }]),
      user([{ toolResult: { content: [{ text }] } }]),
    ],
  };

  test('drops old tool traffic, then old turns, and leaves the request that it was given alone', () => {
    const [question, answer, last] = [user(words(100)), assistant(words(100)), user('And now?')];
    const messages = Object.freeze([system, question, ...exchanges.chat('a', words(200)), answer, last]);
    expect(trimMessages(messages, { maxTokens: 1000 })).toBe(messages);
    expect(trimMessages(messages, { maxTokens: 300 })).toEqual([system, question, answer, last]);
    expect(trimMessages({ model: 'gpt-4o', messages }, { maxTokens: 100 })).toEqual({
      model: 'gpt-4o',
      messages: [system, last],
    });
  });

  test('throws when what must stay does not fit, or no size is given', () => {
    expect(() => trimMessages([system, user(words(500))], { maxTokens: 100 })).toThrow(PromptTooLargeError);
    expect(() => trimMessages([system], {})).toThrow(/maxTokens/);
  });

  test.each(Object.keys(exchanges))('any %s conversation fits, with its ends and its tool pairs whole', (format) => {
    const turns = fc.array(fc.array(fc.nat(80), { maxLength: 4 }), { minLength: 1, maxLength: 6 });
    const holds = (sizes, maxTokens) => {
      const built = sizes.map((turn, index) => ({
        question: user(words(20)),
        pairs: turn.map((size, at) => exchanges[format](`${index}.${at}`, words(size))),
      }));
      const messages = [
        system,
        ...built.flatMap(({ question, pairs }) => [question, ...pairs.flat(), assistant('Done.')]),
      ];
      const kept = trimMessages(messages, { maxTokens });
      expect(estimateTokens(kept)).toBeLessThanOrEqual(maxTokens);
      expect(kept[0]).toBe(system);
      expect(built.some(({ question }) => question === kept[1])).toBe(true);
      for (const needed of [built.at(-1).question, ...(built.at(-1).pairs.at(-1) ?? []), messages.at(-1)]) {
        expect(kept).toContain(needed);
      }
      for (const pair of built.flatMap(({ pairs }) => pairs)) {
        expect(new Set(pair.map((message) => kept.includes(message))).size).toBe(1);
      }
    };
    fc.assert(fc.property(turns, fc.integer({ min: 250, max: 1200 }), holds), { seed: 6, numRuns: 60 });
  });
});

test.each(['esm', 'cjs'])('a bundle in %s counts with the tokenizer that is installed beside it', async (format) => {
  const file = join(scratchFolder(), format === 'esm' ? 'app.mjs' : 'app.cjs');
  const contents = `import { estimateTokens } from 'ratewatch'; console.log(estimateTokens('Réponds en 日本語', { model: 'gpt-4o' }));`;
  await build({
    stdin: { contents, resolveDir: ROOT },
    outfile: file,
    bundle: true,
    platform: 'node',
    format,
    logLevel: 'error',
  });
  expect(await runApp({ file, preload: null })).toMatchObject({
    stdout: `${countTokens('Réponds en 日本語')}\n`,
    stderr: '',
  });
});

test('a long text of mixed kinds is sampled to within a few percent of its whole count', () => {
  const kinds = ['A plain sentence of words. ', '{"id":12345,"tags":["a","b"]},', 'Это простое предложение. '];
  const text = kinds.map((kind, index) => kind.repeat(9000 + 2000 * index)).join('');
  expect(sampledCount(text) / roughCount(text)).toBeCloseTo(1, 1);
  expect(sampledCount(text.slice(0, 60_000))).toBe(roughCount(text.slice(0, 60_000)));
});
