import { activeRuntime } from '../events/runtime.js';
import { now, setInterval } from '../platform/clock.js';
import { reportOnce } from '../platform/terminal.js';
import { StoreError } from '../store/errors.js';
import { existingStore } from '../store/open.js';
import { definitions } from './definitions.js';

const INTERVAL_MS = 10_000;

let watching = false;
let lastReport: string | undefined;
/** A queue that has emptied must be reported as such. */
const namesSeen = new Set<string>();

/** Keeps the figures current, since other processes change them and a lease can run out with nobody there. */
export function watchQueues(): void {
  if (watching || !activeRuntime()) return;
  watching = true;
  setInterval(() => reportQueues(true), INTERVAL_MS).unref();
  void reportQueues(true);
}

/** Reports the store's own figures if they have changed. Never rejects. */
export async function reportQueues(background = false): Promise<void> {
  if (!activeRuntime()) return;
  try {
    const found = await (await existingStore(background))?.runs.queues(background);
    if (!found) return;
    const byName = new Map(found.queues.map((queue) => [queue.name, queue]));
    for (const name of [...definitions.keys(), ...byName.keys()]) namesSeen.add(name);
    const queues = [...namesSeen].map((name) => byName.get(name) ?? { name, depth: 0 });
    const report = JSON.stringify([found.store, queues]);
    if (report !== lastReport) activeRuntime()?.emit({ type: 'dead_letters', at: now(), store: found.store, queues });
    lastReport = report;
  } catch (error) {
    const why = error instanceof StoreError ? error.message : `${(error as Error).name}.`;
    reportOnce('dead letter metrics', `the dead letter metrics are stale until the store works again. ${why}`);
  }
}
