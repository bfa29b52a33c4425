// Plays the whole story against the simulator, in a folder of its own. It needs no key.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startSimulator } from 'ratewatch/testing';

const here = (file) => join(import.meta.dirname, file);
const register = import.meta.resolve('ratewatch/register');
const cli = fileURLToPath(new URL('../cli/main.js', register));

// Five documents take 15 requests, and a day allows 8.
const DAY_MS = 86_400_000;
let daysPassed = 0;
const simulator = await startSimulator({
  limits: { rpd: 8, refill: 'fixed' },
  now: () => Date.now() + daysPassed * DAY_MS,
});
const folder = mkdtempSync(join(tmpdir(), 'ratewatch-documents-'));

async function run(title, args) {
  console.log(`\n$ ${title}`);
  const env = { PATH: process.env.PATH, OPENAI_BASE_URL: simulator.urls.openai, OPENAI_API_KEY: 'test' };
  const [code] = await once(spawn(process.execPath, args, { cwd: folder, env, stdio: 'inherit' }), 'close');
  if (code !== 0) throw new Error(`${title} ended with ${code}.`);
}

try {
  await run('node --import ratewatch/register app.js', ['--import', register, here('app.js')]);
  await run('npx ratewatch dlq list', [cli, 'dlq', 'list']);

  console.log('\nA day passes, and the quota is back.');
  daysPassed++;
  await run('npx ratewatch dlq replay --module jobs.js', [cli, 'dlq', 'replay', '--module', here('jobs.js')]);
  await run('npx ratewatch dlq list', [cli, 'dlq', 'list']);

  const saved = readdirSync(folder).filter((file) => file.endsWith('.txt'));
  console.log(`\n${saved.length} summaries saved, from ${simulator.totals().statuses[200]} answered requests.`);
} finally {
  await simulator.close();
  rmSync(folder, { recursive: true, force: true });
}
