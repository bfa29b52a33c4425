import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder, startApp } from '../support/run-app.js';

const OUTCOME = new URL('apps/outcome.js', import.meta.url).href;

/** Starts an app under protection, with these settings in its ratewatch.yaml. */
export function startProtected({ settings, ...options }) {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'ratewatch.yaml'), JSON.stringify({ protect: true, ...settings }));
  return startApp({ cwd, ...options });
}

/** The source of an app that runs `body`, with the API and the test clients at hand, and prints what that returns. */
export const appSource = (simulator, body) => `
  import { setTimeout as sleep } from 'node:timers/promises';
  import { agent, budget, estimateTokens, pipeline, step } from 'ratewatch';
  import { connect } from '#support/clients.js';
  import { outcomeOf } from '${OUTCOME}';
  const urls = ${JSON.stringify(simulator.urls)};
  const open = (name, options) => connect(name, { urls, ...options });
  const times = (count, work) => Promise.all(Array.from({ length: count }, (_, index) => work(index)));
  console.log(JSON.stringify((await (async () => { ${body} })()) ?? null));`;

/** Adds the `result` that the app printed last, and the protection events of each action. */
export async function finishedWithResult(app) {
  const run = await app.finished;
  if (run.code !== 0) throw new Error(`The app failed:\n${run.stderr}`);
  const actions = (action) => run.events.filter((event) => event.type === 'protection' && event.action === action);
  const fallbacks = run.events.filter((event) => event.type === 'fallback');
  return { ...run, result: JSON.parse(run.stdout.trim().split('\n').at(-1)), actions, fallbacks };
}

export function runProtected(simulator, settings, body, options) {
  return finishedWithResult(startProtected({ settings, source: appSource(simulator, body), ...options }));
}
