import { expect, test } from 'vitest';
import { chargeOf } from '../../dist/providers/charges.js';
import { recognise } from '../../dist/providers/routes.js';
import { answerTo, CHAT_URL, NOW } from './exchange.js';

const MINUTE = 60_000;
const DAY = 86_400_000;
const GATEWAY = 'http://gateway.example/v1/chat/completions';
const AZURE = 'https://shop.openai.azure.com/openai/deployments/d/chat/completions';

function gauge(name, limit, remaining, reset, renewalperiod) {
  const given = Object.entries({ limit, remaining, reset, renewalperiod }).filter(([, value]) => value !== undefined);
  return Object.fromEntries(given.map(([part, value]) => [`x-ratelimit-${part}-${name}`, String(value)]));
}

const limitsOf = (url, headers) =>
  answerTo({ url, headers, request: { model: 'm', messages: [], max_tokens: 1 } }).limits;

test.each([
  [
    CHAT_URL,
    gauge('requests', 5000, 4999, '12ms'),
    { kind: 'requests', windowMs: MINUTE, limit: 5000, remaining: 4999, resetMs: 12 },
  ],
  [CHAT_URL, gauge('requests', 10_000, 9999, '8.64s'), { windowMs: DAY, resetMs: 8640 }],
  [CHAT_URL, gauge('requests', 200, 0, '23h59m1.5s'), { windowMs: DAY, remaining: 0, resetMs: 86_341_500 }],
  [
    CHAT_URL,
    { ...gauge('tokens', 900, 800, '1s'), ...gauge('project-tokens', 90, 80, '1s') },
    { kind: 'tokens', limit: 90 },
  ],
  ['https://api.groq.com/openai/v1/chat/completions', gauge('requests', 1000, 1000, '0s'), { windowMs: DAY }],
  [GATEWAY, gauge('requests', 14_400, 14_399, '6s'), { windowMs: DAY }],
  [GATEWAY, gauge('requests', 60, 59, '1m0s'), { windowMs: MINUTE }],
  [GATEWAY, gauge('requests', 5000, 4998, '30s'), { windowMs: MINUTE }],
  [GATEWAY, gauge('requests', 10, 9, '6m0s'), { windowMs: 3_600_000 }],
  [GATEWAY, gauge('tokens-minute', 500, 400), { kind: 'tokens', windowMs: MINUTE, remaining: 400 }],
  [AZURE, gauge('requests', 120, 119, 500, 60), { windowMs: MINUTE, resetMs: 500 }],
  [AZURE, gauge('tokens', 120_000, 119_986, 7, 60), { resetMs: 7 }],
  [AZURE, gauge('requests', 50, 45, 5, 10), { windowMs: 10_000, resetMs: 5000 }],
  ['https://api.mistral.ai/v1/chat/completions', gauge('req-10-second', 60, 53), { windowMs: 10_000 }],
  ['https://api.mistral.ai/v1/chat/completions', gauge('tokens-month', 60, 53), { windowMs: 30 * DAY }],
  [
    'https://api.cohere.com/v2/chat',
    { 'x-trial-endpoint-call-limit': '40', 'x-trial-endpoint-call-remaining': '39' },
    { limit: 40 },
  ],
  [
    'http://gateway.example/v1/messages',
    {
      'anthropic-ratelimit-input-tokens-limit': '9000',
      'anthropic-ratelimit-input-tokens-remaining': '8000',
      'anthropic-ratelimit-input-tokens-reset': new Date(NOW + 7000).toISOString(),
    },
    { kind: 'input_tokens', windowMs: MINUTE, limit: 9000, remaining: 8000, resetMs: 7000 },
  ],
])('%s with %j', (url, headers, reading) => {
  expect(limitsOf(url, headers)).toMatchObject([reading]);
});

const scoped = (scope, kind, limit, remaining) => ({
  [`x-ratelimit-${scope}-limit-${kind}`]: String(limit),
  [`x-ratelimit-${scope}-remaining-${kind}`]: String(remaining),
});

test.each([GATEWAY, 'http://gateway.example/v1/messages'])(
  "LiteLLM's lowest limit of each kind counts at %s",
  (url) => {
    const headers = {
      'x-litellm-version': '1',
      ...gauge('requests', 500, 499),
      ...gauge('tokens', 900, 800),
      ...scoped('api_key', 'requests', 50, 49),
      ...scoped('api_key', 'tokens', 9000, 8900),
      ...scoped('team', 'requests', 20, 3),
    };
    expect(limitsOf(url, headers)).toEqual([
      { kind: 'tokens', windowMs: MINUTE, limit: 900, remaining: 800 },
      { kind: 'requests', windowMs: MINUTE, limit: 20, remaining: 3 },
    ]);
    expect(limitsOf(url, { 'x-litellm-version': '1' })).toBeUndefined();
  },
);

test("a stream from LiteLLM does not pass off the model's limit for its key's lower one", () => {
  const headers = { 'x-litellm-version': '1', ...gauge('requests', 500, 499) };
  expect(limitsOf(GATEWAY, { ...headers, 'x-litellm-key-rpm-limit': '50' })).toBeUndefined();
  expect(limitsOf(GATEWAY, { ...headers, 'x-litellm-key-rpm-limit': '900' })).toMatchObject([{ limit: 500 }]);
});

test.each([
  ['plain', scoped('team', 'tokens', 900, 800), 140, 110],
  ['stream', { 'x-litellm-key-tpm-limit': '900' }, 140, 110],
  ['upstream', gauge('tokens', 900, 800), 100, 100],
])(
  'once LiteLLM has shown a token limit of its own, its way of charging applies: %s',
  (host, headers, reserved, settled) => {
    const url = `http://${host}.example/v1/chat/completions`;
    const request = { model: 'm', maxTokens: 40, estimatedInputTokens: 100 };
    limitsOf(url, { 'x-litellm-version': '1', ...headers });
    expect(chargeOf(recognise(url), request, undefined).tokens).toBe(reserved);
    expect(chargeOf(recognise(url), request, { usage: { input: 100, output: 10 } }).tokens).toBe(settled);
  },
);

test('an overdrawn limit has nothing left', () => {
  expect(limitsOf(GATEWAY, gauge('tokens', 200, -40))).toMatchObject([{ limit: 200, remaining: 0 }]);
});

test('what is missing or senseless is unknown', () => {
  expect(limitsOf(AZURE, gauge('tokens', -1, -1, 0))).toBeUndefined();
  expect(limitsOf(AZURE, gauge('tokens', 'lots', '1e999', 'soon'))).toBeUndefined();
  expect(limitsOf(AZURE, gauge('tokens', undefined, 5, '-1'))).toEqual([
    { kind: 'tokens', windowMs: MINUTE, remaining: 5 },
  ]);
  expect(limitsOf(AZURE, gauge('tokens', 9, 0, 0, 60))).toEqual([
    { kind: 'tokens', windowMs: MINUTE, limit: 9, remaining: 0 },
  ]);
});

test.each([MINUTE, DAY])('a bucket that refills over %i ms keeps its window as it drains', (window) => {
  for (const limit of [3, 200, 10_000, 500_000]) {
    for (let missing = 1; missing <= limit; missing *= 1.37) {
      const reset = `${Math.round((missing * window) / limit) / 1000}s`;
      const [reading] = limitsOf(CHAT_URL, gauge('requests', limit, Math.floor(limit - missing), reset));
      expect(reading.windowMs, `${missing} of ${limit}`).toBe(window);
    }
  }
});
