import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, scratchFolder, startApp } from '../support/run-app.js';

export const CLI = join(ROOT, 'dist/cli/main.js');
export const START = Date.UTC(2026, 10, 2, 9);

export const startCli = (args, options) => startApp({ file: CLI, preload: null, args, ...options });
export const cli = (args, options) => startCli(args, options).finished;

export async function cliJson(args) {
  const { code, stdout, stderr } = await cli([...args, '--json']);
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

export function saved(content, name = 'log.jsonl') {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

/** The text of a log of these records. Their `at` counts from `START`. */
export function logText(records, writer = 'w1') {
  const line = (record, index) => ({ ratewatch: 1, writer, seq: index + 1, ...record, at: START + (record.at ?? 0) });
  return records.map((record, index) => `${JSON.stringify(line(record, index))}\n`).join('');
}

export const savedLog = (records) => saved(logText(records));

let lastCall = 1_000_000;

/** The two records of a call that took one attempt. `attempt` adds to the first of them. */
export function call({ at = 0, ms = 100, tokens = 100, model = 'gpt-5', outcome = 'ok', attempt, ...place } = {}) {
  const shared = { at, ms, call: ++lastCall, pool: `openai/${model}`, outcome, ...place };
  const used = outcome === 'ok' && { usage: { input: tokens, output: 0 }, charge: { requests: 1, tokens } };
  return [
    { type: 'attempt', ...shared, number: 1, provider: 'openai', model, charge: { requests: 1 }, ...used, ...attempt },
    { type: 'call', ...shared, attempts: 1 },
  ];
}

export const tokenLimit = (limit, windowMs = 60_000) => ({ limits: [{ kind: 'tokens', windowMs, limit }] });

/** The two records of an outermost pipeline. */
export function run(id, { at = 0, ms = 1000, name = 'ingest', result = 'ok' } = {}) {
  const scope = { at, run: id, scope: id, kind: 'pipeline', name };
  return [
    { type: 'scope_start', ...scope },
    { type: 'scope_end', ...scope, ms, result },
  ];
}

export const HOSTILE = '</title><script>alert(1)</script>"><img src=//127.0.0.1:1/x>\u001b[2J\u009b31m\u202e';

/** A log in which every name and message is hostile. */
export function hostileRecords() {
  const place = { run: 1, scope: 1, pipeline: HOSTILE, agent: HOSTILE, step: HOSTILE };
  const cause = { class: HOSTILE, code: HOSTILE };
  return [
    ...run(1, { name: HOSTILE, result: HOSTILE }),
    ...call({ model: HOSTILE, attempt: { ...tokenLimit(120), provider: HOSTILE, status: HOSTILE }, ...place }),
    { type: 'anomaly', kind: HOSTILE, severity: 'error', message: HOSTILE, cause, ...place },
    { type: 'protection', action: HOSTILE, pool: HOSTILE },
  ];
}
