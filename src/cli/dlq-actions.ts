import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { DeadLetterFilter } from '../durable/dead-letters.js';
import { dlq } from '../durable/dlq.js';
import type { ReplayProgress } from '../durable/replay.js';
import { activeRuntime } from '../events/runtime.js';
import { counted } from '../report/format.js';
import { Screen } from '../report/views/screen.js';
import { currentSettings } from '../settings/current.js';
import { loadSettings } from '../settings/load.js';
import { existingStore } from '../store/open.js';
import type { FilterFlags, ReplayFlags } from './dlq.js';
import { entryText, jsonValue, listText, progressText, summaryText, withoutContent } from './dlq-text.js';
import { EXIT } from './exit.js';
import { jsonText, print, say, sayError } from './output.js';

function toFilter(ids: string[], { name, stage, reason, state, due, olderThan, limit }: FilterFlags): DeadLetterFilter {
  return { ids: ids.length > 0 ? ids : undefined, name, stage, reason, state, due, olderThanMs: olderThan, limit };
}

/** An empty answer from the wrong folder must not pass for an empty queue. */
async function noteMissingStore(): Promise<void> {
  if (await existingStore()) return;
  const { store } = currentSettings();
  await say(`there is no store ${store ? `at ${store}` : 'in this folder. Name one in RATEWATCH_STORE or --store'}.`);
}

async function failOnUnknown(ids: string[], found: { id: string }[], why: string): Promise<void> {
  const known = new Set(found.map(({ id }) => id));
  for (const id of ids.filter((given) => !known.has(given))) {
    process.exitCode = EXIT.failed;
    await say(`${id} ${why}.`);
  }
}

export async function list(ids: string[], flags: FilterFlags): Promise<void> {
  await noteMissingStore();
  const entries = (await dlq.list(toFilter(ids, flags))).map(withoutContent);
  await print(
    process.stdout,
    flags.json ? jsonText(entries) : listText(entries, new Screen(process.stdout), flags.limit),
  );
  await failOnUnknown(ids, entries, 'is not a matching dead letter');
}

export async function show(id: string, flags: FilterFlags & { content?: boolean }): Promise<void> {
  await noteMissingStore();
  const entry = await dlq.show(id, { name: flags.name });
  if (!entry) return failOnUnknown([id], [], 'is not a dead letter');
  const { input: _input, stages, ...letter } = entry;
  const shown = flags.content ? entry : { ...withoutContent(letter), stages: stages.map(({ stage }) => ({ stage })) };
  await print(process.stdout, flags.json ? jsonText(jsonValue(shown)) : entryText(shown));
}

export async function drop(ids: string[], flags: FilterFlags & { all?: boolean }): Promise<void> {
  await noteMissingStore();
  const dropped = (await dlq.drop({ ...toFilter(ids, flags), all: flags.all })).map(withoutContent);
  await print(process.stdout, flags.json ? jsonText(dropped) : `Dropped ${counted(dropped.length, 'dead letter')}.\n`);
  await failOnUnknown(ids, dropped, 'was not dropped: it is not a matching dead letter, or is being replayed');
}

export async function replay(ids: string[], flags: ReplayFlags): Promise<never> {
  try {
    await replayToEnd(ids, flags);
  } catch (error) {
    process.exitCode = EXIT.cannotRun;
    await sayError(error);
  }
  await activeRuntime()?.flush();
  // The user's module may have left a pool or a timer open.
  process.exit();
}

async function replayToEnd(ids: string[], flags: ReplayFlags): Promise<void> {
  const { watch, concurrency, maxAttempts, json } = flags;
  await loadDefinitions(flags.module);
  await noteMissingStore();

  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    process.once(signal, () => {
      stop.abort();
      void say('finishing the runs under way. Signal again to stop at once.');
    });
  }
  const seen: { id: string }[] = [];
  const onProgress = (progress: ReplayProgress) => {
    if (ids.length > 0 && !watch) seen.push(progress.entry);
    process.stderr.write(progressText(progress));
  };
  if (watch) await say('watching for dead letters that are due.');
  const options = { ...toFilter(ids, flags), watch, concurrency, maxAttempts, signal: stop.signal, onProgress };
  const summary = await dlq.replay(options);

  await print(process.stdout, json ? jsonText(summary) : summaryText(summary));
  if (watch) return;
  if (summary.failed + summary.undefinedNames.length > 0 || stop.signal.aborted) process.exitCode = EXIT.failed;
  await failOnUnknown(ids, seen, 'was not replayed');
}

async function loadDefinitions(files: string[]): Promise<void> {
  const missing = files.find((file) => !existsSync(file));
  if (missing !== undefined) throw new Error(`cannot find the module ${missing}.`);
  if (!activeRuntime()) {
    // A replay goes through the budget, unless the user has said otherwise.
    if (loadSettings().fromFile?.values.protect === undefined) process.env.RATEWATCH_PROTECT ||= '1';
    await import('../entries/register.js');
  }
  for (const file of files) {
    await import(pathToFileURL(resolve(file)).href).catch((error: unknown) => {
      throw new Error(`cannot load ${file}: ${String(error)}`);
    });
  }
}
