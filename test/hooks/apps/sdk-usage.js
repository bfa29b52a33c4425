// Uses the SDKs in every way that an instrumentation has been known to break, and prints all that it can observe.
import Anthropic from '@anthropic-ai/sdk';
import { agent } from 'ratewatch';

const [module, urlsJson] = process.argv.slice(2);
const urls = JSON.parse(urlsJson);
const { OpenAI } = await import(module);
const openai = new OpenAI({ baseURL: urls.openai, apiKey: 'key' });
const anthropic = new Anthropic({ baseURL: urls.anthropic, apiKey: 'key' });
const chat = openai.chat.completions;
const helpers = chat.parse ? chat : openai.beta.chat.completions;

const body = (content, more) => ({ model: 'm', max_tokens: 50, messages: [{ role: 'user', content }], ...more });
const plain = (content, options) => chat.create(body(content), options);
const streamed = (content, options) => chat.create(body(content, { stream: true }), options);
const textOf = (completion) => completion.choices[0].message.content;

async function read(stream, afterEach = () => {}) {
  const pieces = [];
  for await (const chunk of stream) {
    pieces.push(chunk.choices?.[0]?.delta.content ?? chunk.type);
    if (afterEach() === 'break') break;
  }
  return pieces;
}

function unhandled(start) {
  const rejection = new Promise((_, reject) => process.once('unhandledRejection', reject));
  start();
  return rejection;
}

const USES = {
  'two 429s': () => plain('twice limited').then(textOf),
  'abort while told to wait': () => plain('wait', { signal: AbortSignal.timeout(500) }),
  'cut stream': async () => read(await streamed('cut')),
  'error frame': async () => read(await streamed('error frame')),
  'null content': () => plain('empty').then(textOf),
  'un-awaited 429': () => unhandled(() => plain('limited', { maxRetries: 0 })),
  'un-awaited 429 in a scope': () => unhandled(() => agent('a', () => plain('limited', { maxRetries: 0 }))),
  'un-awaited async scope': () => unhandled(() => agent('a', async () => plain('limited', { maxRetries: 0 }))),
  'stream never read': async () => Object.keys(await streamed('fine')),
  break: async () => read(await streamed('stall'), () => 'break'),
  'controller.abort': () => streamed('stall').then((stream) => read(stream, () => stream.controller.abort())),
  withResponse: () =>
    plain('fine')
      .withResponse()
      .then(({ data, response }) => [textOf(data), response.bodyUsed]),
  'withResponse, streamed': () =>
    streamed('fine')
      .withResponse()
      .then(({ data }) => read(data)),
  'withResponse from a scope': () =>
    agent('a', () => plain('fine'))
      .withResponse()
      .then(({ data }) => textOf(data)),
  asResponse: () =>
    plain('fine')
      .asResponse()
      .then(async (response) => [response.bodyUsed, textOf(await response.json())]),
  'asResponse from a scope': () =>
    agent('a', () => plain('fine'))
      .asResponse()
      .then((response) => response.json())
      .then(textOf),
  tee: async () => Promise.all((await streamed('fine')).tee().map((half) => read(half))),
  toReadableStream: async () =>
    (await new Response((await streamed('fine')).toReadableStream()).text()).split('\n').length,
  parse: () => helpers.parse(body('fine')).then(textOf),
  'stream helper': () => helpers.stream(body('fine')).finalContent(),
  'stream helper, cut': () => helpers.stream(body('cut')).finalContent(),
  gzip: () => plain('gzip').then(textOf),
  'gzip, streamed': async () => read(await streamed('gzip')),
  redirect: () =>
    plain('redirect')
      .withResponse()
      .then(({ data, response }) => [textOf(data), response.redirected]),
  'another endpoint': () => openai.models.list({ maxRetries: 0 }),
  'its own fetch': async () => {
    const own = (...args) => fetch(...args);
    const client = new OpenAI({ baseURL: urls.openai, apiKey: 'key', fetch: own });
    return [textOf(await client.chat.completions.create(body('fine'))), client.fetch === own, Object.keys(client)];
  },
  anthropic: async () => (await anthropic.messages.create(body('twice limited again'))).content,
  'anthropic, cut': async () => read(await anthropic.messages.create(body('cut', { stream: true }))),
  'anthropic stream helper': () => anthropic.messages.stream(body('fine')).finalText(),
};

for (const [name, use] of Object.entries(USES)) {
  const failure = (error) => ({ thrown: error.constructor.name, status: error.status, message: error.message });
  console.log(name, JSON.stringify(await use().catch(failure)));
}
process.exit(7);
