// The waits that `plan` predicts, beside those of a real paced run against the simulator, on real minutes.
import { predictedAndReal } from './report/paced-run.js';

const CASES = [
  ['A burst, 60 RPM', { calls: 90, gapMs: 20 }, { rpm: 60 }],
  ['A burst, 40,000 TPM', { calls: 100, gapMs: 20 }, { tpm: 40_000 }],
  ['A steady overload, 60,000 TPM and 200 RPM', { calls: 170, gapMs: 100 }, { tpm: 60_000, rpm: 200 }],
];
const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;
const percent = (share) => `${(share * 100).toFixed(1)}%`;

const results = await Promise.all(CASES.map(([, demand, limits]) => predictedAndReal(demand, limits)));
console.log('| Demand | Delayed, predicted | Real | p95 wait, predicted | Real | Error | Longest, predicted | Real |');
console.log('|---|--:|--:|--:|--:|--:|--:|--:|');
for (const [index, { predicted, real }] of results.entries()) {
  const both = (key, format) => [format(predicted[key]), format(real[key])];
  const error = percent(predicted.p95WaitMs / real.p95WaitMs - 1);
  const cells = [...both('delayedShare', percent), ...both('p95WaitMs', seconds), error, ...both('maxWaitMs', seconds)];
  console.log(`| ${CASES[index][0]} | ${cells.join(' | ')} |`);
}
