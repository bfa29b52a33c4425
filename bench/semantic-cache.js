// How often a semantic cache answers a paraphrase, and how often it wrongly answers a near miss. The first run
// installs the model's library and downloads the model (90 MB).
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cached } from 'ratewatch';
import { SENTENCES } from './semantic-cache/sentences.js';
import { printTable } from './support/markdown.js';
import { install } from './support/peers.js';

const THRESHOLDS = [0.8, 0.85, 0.9, 0.95, 0.98, 0.99];

install(join(import.meta.dirname, 'semantic-cache'));
const { embed, MODEL } = await import('./semantic-cache/embed.js');
const folder = mkdtempSync(join(tmpdir(), 'ratewatch-bench-'));
process.env.RATEWATCH_STORE = join(folder, 'store.db');

const all = Object.values(SENTENCES).flat();
const share = (count, of) => `${Math.round((100 * count) / of)}%`;

/** The guard that docs/caching.md suggests. */
const numbersAndNegations = (text) =>
  JSON.stringify([text.match(/\d+(\.\d+)?/g), /\b(no|not|never|without|cannot)\b|n't/i.test(text)]);

async function measure(name, threshold, options) {
  // Every question is stored. Lookups then throw on a miss, so that they store nothing.
  const store = cached(name, (text) => text, { ...options, embed, threshold: 1 });
  for (const [question] of all) await store(question);
  const cache = cached(name, () => Promise.reject(new Error('miss')), { ...options, embed, threshold });
  const lookUp = (text) => cache(text).catch(() => undefined);
  const count = async (rows, holds) => (await Promise.all(rows.map(holds))).filter(Boolean).length;

  const right = await count(all, async ([question, paraphrase]) => (await lookUp(paraphrase)) === question);
  const falseHits = async (rows) => count(rows, ([, , nearMiss]) => lookUp(nearMiss));
  const byKind = await Promise.all(
    Object.values(SENTENCES).map(async (rows) => `${await falseHits(rows)}/${rows.length}`),
  );
  return [threshold.toFixed(2), share(right, all.length), share(await falseHits(all), all.length), ...byKind];
}

try {
  console.log(`${MODEL}: ${all.length} questions, each with a paraphrase and a near miss (model-labelled).\n`);
  const variants = { Plain: {}, 'Partitioned by numbers and negation': { partition: numbersAndNegations } };
  for (const [name, options] of Object.entries(variants)) {
    const rows = [];
    for (const threshold of THRESHOLDS) rows.push(await measure(name, threshold, options));
    console.log(`${name}:\n`);
    printTable(['Threshold', 'Paraphrases hit', 'Near misses hit', ...Object.keys(SENTENCES)], rows);
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
