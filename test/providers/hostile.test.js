import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { OUTCOMES } from '../../dist/events/outcomes.js';
import { chargeOf } from '../../dist/providers/charges.js';
import { readClient } from '../../dist/providers/clients.js';
import { poolOf } from '../../dist/providers/pools.js';
import { readRequest } from '../../dist/providers/requests.js';
import { readResponse } from '../../dist/providers/responses.js';
import { recognise } from '../../dist/providers/routes.js';
import { answerTo, bytesOf, NOW } from './exchange.js';
import { BEDROCK, data, GEMINI, joined, plainExchange, SAMPLES, streamExchange, VERTEX } from './samples.js';

const NAMES = Object.keys(SAMPLES);
const URLS = [
  ...Object.values(SAMPLES).flatMap(({ url, streamUrl = url }) => [url, streamUrl]),
  'https://api.openai.com/v1/embeddings',
  'https://api.cohere.com/v2/rerank',
  'https://api.mistral.ai/v1/chat/completions',
  `${GEMINI}/models/e:embedContent`,
  `${VERTEX}/google/models/text-embedding-005:predict`,
  `${BEDROCK}/amazon.titan-embed-text-v1/invoke`,
];

const KEYS =
  `error code message type status details violations quotaId quotaValue retryDelay metadata headers choices delta content usage
  finish_reason index response output item candidates parts finishReason promptFeedback blockReason event_type interaction steps results
  messageStop contentBlockDelta model messages input agent toString valueOf __proto__`.split(/\s+/);
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(null, true, -1, 429, 1e308, '', 'error', 'message_delta', 'response.completed', { toString: 1 }),
    fc.array(tie('json'), { maxLength: 2 }),
    fc.dictionary(fc.constantFrom(...KEYS), tie('json'), { maxKeys: 6 }),
  ),
}));

/** A good body with some of its bytes overwritten. */
const damaged = fc
  .tuple(fc.constantFrom(...NAMES), fc.boolean(), fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 5 }))
  .map(([name, stream, changes]) => {
    const bytes = stream ? joined(SAMPLES[name].frames(['a', 'b', 'c'])) : bytesOf(SAMPLES[name].plain('a'));
    for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
    return bytes;
  });
const bodies = fc.oneof(
  damaged,
  fc.uint8Array({ maxLength: 200 }),
  json.map((value) => Buffer.from(JSON.stringify(value))),
  fc.array(json, { maxLength: 4 }).map((events) => joined(events.map(data))),
);

/** Answers every header name with one of a few values. */
const headerSources = fc
  .array(
    fc.oneof(
      fc.constantFrom(
        null,
        '',
        '0',
        '-1',
        '7',
        '1.2.3s',
        '9'.repeat(400),
        `${'9'.repeat(400)}s`,
        'Mon, 99',
        'text/event-stream',
      ),
      fc.string(),
    ),
    { minLength: 1 },
  )
  .map((values) => ({ get: (name) => values[name.length % values.length] }));

function numbersIn(value) {
  if (typeof value === 'number') return [value];
  return value && typeof value === 'object' ? Object.values(value).flatMap(numbersIn) : [];
}

test('no input makes a reader throw, or give a senseless number', () => {
  const statuses = fc.constantFrom(200, 200, 200, 202, 302, 400, 429, 503);
  const property = fc.property(
    fc.constantFrom(...URLS),
    bodies,
    bodies,
    headerSources,
    statuses,
    fc.nat(300),
    (url, sent, received, headers, status, cut) => {
      const route = recognise(url);
      const request = readRequest(route, sent, headers);
      const reader = readResponse(route, request, status, headers, NOW);
      reader.push(received.subarray(0, cut));
      reader.progress();
      reader.push(received.subarray(cut));
      const answer = reader.finish(cut % 2 === 0);
      const results = [
        request,
        answer,
        readClient(headers),
        chargeOf(route, request, answer),
        poolOf(route, request.model, headers, headers, []),
      ];
      return (
        OUTCOMES.includes(answer.outcome) &&
        numbersIn(results).every((number) => number >= 0 && Number.isFinite(number))
      );
    },
  );
  fc.assert(property, { seed: 1, numRuns: 8000 });
});

test('nor does any request to an unknown host, or any URL', () => {
  const url = fc.tuple(
    fc.constantFrom(...URLS),
    fc.nat(120),
    fc.string({ unit: fc.constantFrom(...'%/:?#@[.\\\ud800 a') }),
  );
  const property = fc.property(url, json, ([base, at, junk], body) => {
    const own = base.replace(/\/\/[^/]+/, '//shop.example');
    const route = recognise(own.slice(0, at) + junk + own.slice(at));
    const facts = route && readRequest(route, JSON.stringify(body), new Map());
    return facts === undefined || facts.model.length <= 200;
  });
  fc.assert(property, { seed: 2, numRuns: 5000 });
});

describe('nothing private is in an answer', () => {
  const MARKER = 'MARKER_secret';
  const error = {
    message: MARKER,
    code: MARKER,
    type: MARKER,
    status: MARKER,
    param: MARKER,
    metadata: { raw: MARKER },
  };

  test.each(NAMES)('%s', (name) => {
    const { plain, frames } = SAMPLES[name];
    const echoed = { 'x-amzn-errortype': MARKER, 'retry-after': MARKER, 'x-ratelimit-type': MARKER };
    const answers = [
      answerTo(plainExchange(name, plain(MARKER))),
      answerTo(streamExchange(name, frames([MARKER, MARKER]))),
      answerTo(streamExchange(name, [`event: error\ndata: ${MARKER}\n\n`])),
      ...[{ error }, error, { error: MARKER }, MARKER].flatMap((body) =>
        [200, 400, 429].map((status) => answerTo({ ...plainExchange(name, body), status, headers: echoed })),
      ),
    ];
    expect(JSON.stringify(answers)).not.toMatch(/marker|secret/i);
  });
});

test('huge bodies are read in a heap far smaller than they are', () => {
  const script = fileURLToPath(new URL('huge-bodies.js', import.meta.url));
  const { outcomes, buffersMb } = JSON.parse(
    execFileSync(process.execPath, ['--max-old-space-size=64', '--expose-gc', script]),
  );
  expect(outcomes).toEqual({
    'a line of prose': 'unread',
    'a JSON body of prose': 'unread',
    'an AWS frame': 'unread',
    'an image in a stream': 'ok',
    'an image in a body': 'ok',
    'a long stream': 'ok',
    vectors: 'ok',
    'blank lines': 'error',
    'keep-alives': 'truncated',
    'broken events': 'error',
    'an error': 'rate_limited',
  });
  expect(buffersMb).toBeLessThan(50);
});
