import { describe, expect, test } from 'vitest';
import { chargeOf } from '../../dist/providers/charges.js';
import { poolOf } from '../../dist/providers/pools.js';
import { recognise } from '../../dist/providers/routes.js';
import { CHAT_URL, headersOf } from './exchange.js';
import { BEDROCK, GEMINI, VERTEX } from './samples.js';

const ANTHROPIC = 'https://api.anthropic.com/v1/messages';
const AZURE = 'https://shop.openai.azure.com/openai/deployments/m/chat/completions';
const GROQ = 'https://api.groq.com/openai/v1/chat/completions';

function pool(url, { model = 'm', key = 'unseen', sent, received, limits = [] } = {}) {
  const request = headersOf({ authorization: `Bearer ${key}`, ...sent });
  return poolOf(recognise(url), model, request, received && headersOf(received), limits);
}

describe('pools', () => {
  test.each([
    [CHAT_URL, 'openai/m'],
    ['https://eu.api.openai.com/v1/responses', 'openai/eu/m'],
    [AZURE, 'azure.ai.openai@shop.openai.azure.com/m'],
    ['http://user:word@localhost:8000/v1/chat/completions?key=1', 'openai@localhost:8000/m'],
    [`${BEDROCK}/m/converse`, 'aws.bedrock/us-east-1/m'],
    [`${VERTEX}/google/models/m:generateContent`, 'gcp.vertex_ai/shop/us-east5/m'],
  ])('%s is %s', (url, label) => {
    expect(pool(url)).toEqual({ label, configured: [] });
  });

  test('an account outlives its key, and is remembered for requests with no response', () => {
    const received = { 'openai-organization': 'acme', 'openai-project': 'web' };
    for (const key of ['old', 'new']) expect(pool(CHAT_URL, { key, received }).label).toBe('openai/acme:web/m');
    expect(pool(CHAT_URL, { key: 'other', received: { 'openai-organization': 'zeta' } }).label).toBe('openai/zeta/m');
    for (const later of [undefined, {}, { 'openai-organization': 'acme' }]) {
      expect(pool(CHAT_URL, { key: 'old', model: 'n', received: later }).label).toBe('openai/acme:web/n');
    }
    expect(pool(CHAT_URL, { key: 'old', sent: { 'openai-organization': 'org-2' } }).label).toBe('openai/m');
    expect(pool(ANTHROPIC, { key: 'old' }).label).toBe('anthropic/m');
  });

  test('only so many credentials are remembered', () => {
    const received = { 'anthropic-organization-id': 'acme' };
    for (let key = 0; key < 2000; key++) pool(ANTHROPIC, { key, received });
    expect([0, 1999].map((key) => pool(ANTHROPIC, { key }).label)).toEqual(['anthropic/m', 'anthropic/acme/m']);
  });

  test('a key that comes back as an account is not one', () => {
    const key = 'sk-MARKER-123';
    expect(pool(CHAT_URL, { key, received: { 'openai-organization': key } }).label).toBe('openai/m');
  });

  test('settings name accounts, join models and give limits', () => {
    const group = { model: 'GEMINI-*-flash*', group: 'flash', rpm: 10, tpd: 500 };
    const limits = [{ provider: 'gcp.*', account: 'prod' }, { region: 'eu-*', rpm: 1 }, group, { rpm: 2 }];
    const url = `${GEMINI}/interactions`;
    expect(pool(url, { model: 'gemini-2.5-flash-lite', limits })).toEqual({
      label: 'gcp.gemini/prod/flash',
      setting: group,
      configured: [
        { kind: 'requests', windowMs: 60_000, limit: 10, configured: true },
        { kind: 'tokens', windowMs: 86_400_000, limit: 500, configured: true },
      ],
    });
    expect(pool(url, { model: 'gemini-flash', limits })).toMatchObject({
      label: 'gcp.gemini/prod/gemini-flash',
      setting: { rpm: 2 },
    });
    expect(pool(url, { model: 'gemini-flash' }).setting).toBeUndefined();
  });
});

describe('charges', () => {
  const request = { model: 'claude-sonnet-4-5', stream: false, maxTokens: 500, estimatedInputTokens: 90 };
  const answer = { outcome: 'ok', usage: { input: 100, cacheRead: 60, output: 10 } };

  test.each([
    [CHAT_URL, 500, 500],
    [AZURE, 590, 600],
    [ANTHROPIC, 90, 50],
    [GROQ, 590, 540],
    [`${GEMINI}/models/m:generateContent`, 90, 100],
    [`${BEDROCK}/m/converse`, 590, 90],
    ['https://api.mistral.ai/v1/chat/completions', 590, 110],
  ])('%s reserves %i tokens and settles at %i', (url, reserved, settled) => {
    const route = recognise(url);
    expect(chargeOf(route, request, undefined)).toMatchObject({ requests: 1, tokens: reserved });
    expect(chargeOf(route, request, answer)).toMatchObject({ requests: 1, tokens: settled, output_tokens: 10 });
    expect(chargeOf(route, request, { outcome: 'rate_limited', failure: { class: 'rate_limited' } })).toEqual({
      requests: 1,
    });
  });

  test('Haiku 3.5 pays for cache reads, and a cut stream for its estimate', () => {
    const route = recognise(ANTHROPIC);
    expect(chargeOf(route, { ...request, model: 'claude-3-5-haiku-latest' }, answer).input_tokens).toBe(100);
    const cut = { outcome: 'truncated', usage: { input: 100 }, estimated: { output: 7 } };
    expect(chargeOf(route, request, cut)).toEqual({ requests: 1, tokens: 107, input_tokens: 100, output_tokens: 7 });
  });
});
