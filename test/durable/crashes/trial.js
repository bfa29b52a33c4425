// Runs a durable pipeline in several processes under a storm of 429s, kills them at random, replays, and audits.
import { execFile, fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { startSimulator } from 'ratewatch/testing';
import { openStore } from '../../../dist/store/open.js';
import { decode } from '../../../dist/store/values.js';

const here = (file) => join(import.meta.dirname, file);
const LEASE_MS = 2000;
const MAX_REPLAYS = 20;
const STAGES = 4;

/** A stream of seeded numbers from 0 to 1. */
function seeded(seed, count) {
  const numbers = fc.sample(fc.noBias(fc.nat(999_999)), { seed, numRuns: count });
  let next = 0;
  return () => numbers[next++ % count] / 1e6;
}

/** `store` is a path or a Redis URL. `midway` is called once, after half of the kills. */
export async function crashTrial({ store, folder, runs, processes, kills, seed, midway }) {
  const [weather, fate] = [seeded(seed, 10_000), seeded(seed + 1, 1000)];
  const answer = ({ prompt }) => ({ text: `answer to ${prompt}`, delayMs: 5 });
  const simulator = await startSimulator({
    reply(request) {
      const draw = weather();
      if (draw < 0.3) return { rateLimit: 'tokens' };
      return { ...answer(request), ...(draw < 0.33 && { cut: 'clean' }) };
    },
  });
  const journal = join(folder, 'journal.jsonl');
  const env = {
    PATH: process.env.PATH,
    RATEWATCH_STORE: store,
    RATEWATCH_QUIET: '1',
    TRIAL_URL: simulator.urls.openai,
    TRIAL_JOURNAL: journal,
    TRIAL_LEASE_MS: LEASE_MS,
  };
  const ids = Array.from({ length: runs }, (_, n) => `run-${n}`);
  let killed = 0;

  /** One process after another works through these ids. All but the last are killed part of the way through. */
  async function lane(waiting, deaths) {
    for (let lives = deaths + 1; lives > 0; lives--) {
      const share = [...waiting].slice(0, Math.ceil(waiting.size / lives));
      const killAfter = lives > 1 ? Math.ceil(fate() * share.length) : share.length;
      const worker = fork(here('worker.js'), share, {
        env,
        execArgv: ['--import', 'ratewatch/register'],
        cwd: here('.'),
      });
      const exited = once(worker, 'exit');
      let accepted = 0;
      await new Promise((resolve, reject) => {
        worker.on('message', (id) => waiting.delete(id) && ++accepted >= killAfter && resolve());
        if (killAfter === 0) resolve();
        exited.then(() => reject(new Error('A worker ended by itself.')));
      });
      await sleep(fate() * 50);
      // The last is stopped too, by an exit in the middle of its work, which is not counted as a kill.
      if (lives > 1) worker.kill('SIGKILL');
      else worker.disconnect();
      await exited;
      if (lives > 1 && ++killed === Math.ceil(kills / 2)) await midway?.();
    }
  }

  try {
    const shareOf = (count, n) => Math.floor((count + n) / processes);
    const lanes = Array.from(
      { length: processes },
      (_, n) => new Set(ids.filter((_, index) => index % processes === n)),
    );
    await Promise.all(lanes.map((waiting, n) => lane(waiting, shareOf(kills, n))));
    await sleep(LEASE_MS);

    const opened = await openStore(store);
    const depth = async () => (await opened.runs.queues()).queues[0]?.depth ?? 0;
    const deadLetters = await depth();
    simulator.setReply(answer);
    const replay = () =>
      promisify(execFile)(
        process.execPath,
        [here('../../../dist/cli/main.js'), 'dlq', 'replay', '--module', here('jobs.js')],
        { env },
      );
    for (let round = 0; round < MAX_REPLAYS && (await depth()) > 0; round++) await Promise.all([replay(), replay()]);

    const results = [];
    for (const id of ids) results.push([id, (await opened.runs.values({ name: 'trial', id }))?.result]);
    const left = await depth();
    opened.close();
    const entries = readFileSync(journal, 'utf8').trimEnd().split('\n').map(JSON.parse);
    return { killed, deadLetters, left, limited: simulator.totals().statuses[429], ...audit(entries, results) };
  } finally {
    await simulator.close();
  }
}

function audit(entries, results) {
  const found = { storedRanAgain: 0, outOfTurn: 0, completed: 0 };
  const accepted = new Set();
  const marks = new Map();
  const latestAttempt = new Map();
  for (const { event, id, stage, attempt, mark } of entries) {
    const key = `${id} ${stage}`;
    if (event === 'accepted') accepted.add(id);
    if (event === 'stored' && !marks.has(key)) marks.set(key, mark);
    if (event !== 'began') continue;
    if (marks.has(key)) found.storedRanAgain++;
    if (attempt < latestAttempt.get(id)) found.outOfTurn++;
    latestAttempt.set(id, attempt);
  }
  for (const [id, result] of results) {
    const isWhole = ({ stage, text, mark }) =>
      text === `answer to ${id} ${stage}` && mark === marks.get(`${id} ${stage}`);
    if (result !== undefined && decode(result).filter(isWhole).length === STAGES) found.completed++;
  }
  return { accepted: accepted.size, ...found };
}
