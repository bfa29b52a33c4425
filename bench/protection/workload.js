import { seededRandom } from '../../test/budget/model-provider.js';

export const LOAD = { model: 'gpt-5', tokens: 30_000, windowMs: 1500, windows: 8, factor: 3 };

/** The same calls for every contender: nine in ten are short, and every tenth is urgent. */
export function workload() {
  const { tokens: limit, windowMs, windows, factor } = LOAD;
  const random = seededRandom(6);
  const calls = [];
  for (let offered = 0; offered < factor * limit * windows; offered += calls.at(-1).tokens) {
    const tokens = Math.round(random() < 0.1 ? 2000 + random() * 3000 : 100 + random() * 500);
    calls.push({
      id: calls.length,
      tokens,
      at: (offered / (factor * limit)) * windowMs,
      urgent: calls.length % 10 === 9,
    });
  }
  return calls;
}
