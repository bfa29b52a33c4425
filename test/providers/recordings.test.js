import { existsSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { answerTo } from './exchange.js';

const file = new URL('../../../shared/recordings/recordings.jsonl', import.meta.url);

test.skipIf(!existsSync(file))('recorded exchanges give their tokens and health, however they are cut', () => {
  const recordings = readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse);
  expect(recordings.length).toBeGreaterThanOrEqual(61);
  for (const { id, host, path, request, status, headers, body, bodyBase64, expect: wanted } of recordings) {
    const bytes = bodyBase64 ? Buffer.from(bodyBase64, 'base64') : Buffer.from(body);
    const exchange = { url: `https://${host}${path}`, request, status, headers, body: bytes };
    const randomCuts = fc.sample(fc.array(fc.nat(bytes.length), { maxLength: 60, size: 'max' }), {
      seed: 1,
      numRuns: 20,
    });
    for (const cuts of [[], ...randomCuts]) {
      const { usage, outcome } = answerTo(exchange, cuts);
      expect({ id, input: usage?.input ?? null, output: usage?.output ?? null, healthy: outcome === 'ok' }).toEqual({
        id,
        input: wanted.inputTokens,
        output: wanted.outputTokens,
        healthy: wanted.healthy,
      });
    }
  }
});
