// Adds up the steps that .ci/run left in a folder. A step with no tests of its own counts as one.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const [folder] = process.argv.slice(2);
const tally = { passed: 0, failed: 0, skipped: 0 };

for (const file of readdirSync(folder).filter((name) => name.endsWith('.status'))) {
  const succeeded = Number(readFileSync(join(folder, file), 'utf8')) === 0;
  const reportFile = join(folder, file.replace(/status$/, 'json'));
  const report = existsSync(reportFile) ? JSON.parse(readFileSync(reportFile, 'utf8')) : undefined;
  tally.passed += report?.numPassedTests ?? Number(succeeded);
  tally.failed += Math.max(report?.numFailedTests ?? 0, Number(!succeeded));
  tally.skipped += report?.numPendingTests ?? 0;
  if (!succeeded) console.log(`The step "${file.replace('.status', '')}" failed.`);
}

console.log(`${tally.passed} passed, ${tally.failed} failed${tally.skipped ? `, ${tally.skipped} skipped` : ''}`);
process.exitCode = tally.failed > 0 ? 1 : 0;
