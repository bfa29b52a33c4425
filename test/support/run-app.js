import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const EVENT_PIPE = new URL('event-pipe.js', import.meta.url).href;

/** A folder for one test. It lies inside the package, so that files in it can import `ratewatch` and the SDKs. */
export function scratchFolder() {
  const folder = join(ROOT, '.cache', 'tests', randomUUID());
  mkdirSync(folder, { recursive: true });
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/**
 * Starts an app in a real process, with none of our environment. The app is the `file` given, or else `source`, saved
 * under `name`. `preload: null` runs it bare. The app can import `#support/<file>.js`.
 */
export function startApp({
  source,
  file,
  name = 'app.mjs',
  preload = 'ratewatch/register',
  env = {},
  nodeArgs = [],
  args = [],
  cwd = scratchFolder(),
}) {
  const path = file ?? join(cwd, name);
  if (!file) writeFileSync(path, source);
  const preloads = preload ? ['--import', preload, '--import', EVENT_PIPE] : [];
  const child = spawn(process.execPath, [...preloads, ...nodeArgs, path, ...args], {
    cwd,
    env: { PATH: process.env.PATH, ...env },
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  });
  onTestFinished(() => child.kill('SIGKILL'));

  let stdout = '';
  child.stdout.setEncoding('utf8').on('data', (chunk) => (stdout += chunk));
  const closed = new Promise((resolve) => child.on('close', (code, signal) => resolve({ code, signal })));
  const finished = Promise.all([closed, text(child.stderr), text(child.stdio[3])]).then(([status, stderr, piped]) => {
    const events = piped
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
    const ofType = (type) => events.filter((event) => event.type === type);
    return {
      ...status,
      stdout,
      stderr,
      events,
      calls: ofType('call'),
      attempts: ofType('attempt'),
      anomalies: ofType('anomaly'),
    };
  });

  /** Resolves once the app has printed `marker`. */
  const printed = (marker) =>
    new Promise((resolve, reject) => {
      const check = () => stdout.includes(marker) && resolve();
      child.stdout.on('data', check);
      check();
      finished.then(({ stderr }) => reject(new Error(`The app ended without printing ${marker}\n${stderr}`)));
    });
  return { child, finished, printed };
}

/** Runs an app to its end. Gives its status and output, and the events that ratewatch recorded. */
export function runApp(options) {
  return startApp(options).finished;
}
