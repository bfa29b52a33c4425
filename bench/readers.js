// The CPU time of the provider readers alone, in memory. Run `npm run build` first.
import { chargeOf } from '../dist/providers/charges.js';
import { readClient } from '../dist/providers/clients.js';
import { poolOf } from '../dist/providers/pools.js';
import { readRequest } from '../dist/providers/requests.js';
import { readResponse } from '../dist/providers/responses.js';
import { recognise } from '../dist/providers/routes.js';
import { SAMPLES, SSE } from '../test/providers/samples.js';

const ROUNDS = 5;
const ROUND_MICROSECONDS = 60_000;
const only = new RegExp(process.argv[2] ?? '', 'i');

function cpuMicroseconds(run, times) {
  const start = process.cpuUsage();
  for (let i = 0; i < times; i++) run();
  const { user, system } = process.cpuUsage(start);
  return user + system;
}

/** `check` guards against timing a path that gave up early. */
function row(name, run, check) {
  if (!only.test(name)) return;
  if (!check(run())) throw new Error(`${name}: wrong result`);
  let times = 1;
  while (cpuMicroseconds(run, times) < ROUND_MICROSECONDS) times *= 2;
  const rounds = Array.from({ length: ROUNDS }, () => cpuMicroseconds(run, times) / times).sort((a, b) => a - b);
  const [least, median, most] = [0, ROUNDS >> 1, -1].map((index) => Number(rounds.at(index).toPrecision(3)));
  console.log(`| ${name} | ${median} | ${least} to ${most} |`);
}

const url = SAMPLES['OpenAI Chat'].url;
const route = recognise(url);
const sent = new Headers({
  authorization: `Bearer ${'k'.repeat(160)}`,
  'user-agent': 'OpenAI/JS 7.0.0',
  'x-stainless-retry-count': '0',
});
const received = new Headers({
  'content-type': 'application/json',
  'openai-organization': 'acme',
  'openai-project': 'proj_1',
  'x-ratelimit-limit-requests': '5000',
  'x-ratelimit-limit-tokens': '4000000',
  'x-ratelimit-remaining-requests': '4999',
  'x-ratelimit-remaining-tokens': '3999900',
  'x-ratelimit-reset-requests': '12ms',
  'x-ratelimit-reset-tokens': '1ms',
});
const facts = { model: 'gpt-4o-mini', stream: false, estimatedInputTokens: 10 };

function requestRow(name, contents, asBytes) {
  const text = JSON.stringify({
    messages: contents.map((content) => ({ role: 'user', content })),
    model: 'gpt-4o-mini',
  });
  const body = asBytes ? Buffer.from(text) : text;
  row(
    `Request: ${name}`,
    () => readRequest(route, body, sent),
    (result) => result.model === 'gpt-4o-mini',
  );
}

function responseRow(name, at, headers, chunks, stream, outcome = 'ok', status = 200) {
  const request = { ...facts, stream };
  const known = recognise(at);
  const bytes = chunks.map((chunk) => new Uint8Array(Buffer.from(chunk)));
  const read = () => {
    const reader = readResponse(known, request, status, headers, 0);
    for (const chunk of bytes) reader.push(chunk);
    return reader.finish(true);
  };
  row(name, read, (answer) => answer.outcome === outcome);
}

function streamRow(name, length) {
  const { url, streamUrl = url, type = SSE, frames } = SAMPLES[name];
  const pieces = Array.from({ length }, (_, index) => ` word${index % 10}`);
  responseRow(`Stream of ${length}: ${name}`, streamUrl, new Headers({ 'content-type': type }), frames(pieces), true);
}

function inChunks(json) {
  const bytes = Buffer.from(JSON.stringify(json));
  return Array.from({ length: Math.ceil(bytes.length / 65_536) }, (_, i) =>
    bytes.subarray(i * 65_536, (i + 1) * 65_536),
  );
}

console.log(`| Reader, Node ${process.versions.node} | CPU µs, median | Range |\n|---|---|---|`);
row(
  "URL: not a model's",
  () => recognise('https://shop.example/api/v2/orders/81723?expand=items'),
  (found) => !found,
);
row("URL: a model's, repeated", () => recognise(url), Boolean);

const prose = (bytes) => 'The quick brown fox jumps over the lazy dog.\n'.repeat(bytes / 45);
const base64 = Buffer.from(prose(7_500_000)).toString('base64');
const image = [{ type: 'image_url', image_url: { url: `data:image/png;base64,${base64}` } }];
requestRow('small', ['Say hello']);
requestRow('200 KB of prose', [prose(200_000)]);
requestRow('200 KB of prose, as bytes', [prose(200_000)], true);
requestRow('200 KB in 200 messages', Array(200).fill(prose(1000)));
requestRow('200 KB of quoted JSON', [JSON.stringify(Array(5000).fill({ name: 'a widget', price: 12.5 }))]);
requestRow('10 MB image', [image]);

const limits = [];
row(
  'Client, pool and charge',
  () => [readClient(sent), poolOf(route, facts.model, sent, received, limits), chargeOf(route, facts)],
  ([, pool]) => pool.label.includes('acme'),
);

const { plain } = SAMPLES['OpenAI Chat'];
responseRow('Answer: small, with limit headers', url, received, inChunks(plain('Hello there.')), false);
const message = 'Rate limit reached on tokens per min (TPM): Limit 30000, Used 29000, Requested 2000. Try again in 2s.';
responseRow('Answer: a 429', url, received, inChunks({ error: { message } }), false, 'rate_limited', 429);
responseRow('Answer: a 10 MB image', url, received, inChunks(plain(image)), false);
const embedding = Array.from({ length: 1536 }, (_, index) => Number(Math.sin(index).toFixed(9)));
const vectors = inChunks({ data: Array(2048).fill({ embedding }), usage: { prompt_tokens: 9 } });
responseRow('Answer: 2,048 vectors', 'https://api.openai.com/v1/embeddings', received, vectors, false);
responseRow(
  'Answer: a 100 MB line',
  url,
  received,
  ['data: ', ...Array(1600).fill(' x'.repeat(32_768))],
  true,
  'unread',
);

for (const name of Object.keys(SAMPLES)) streamRow(name, 500);
streamRow('OpenAI Chat', 50_000);
