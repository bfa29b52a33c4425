import type { DeadLettersEvent, StatusEvent } from '../../events/events.js';
import { METRICS } from '../../events/metrics.js';
import { now } from '../../platform/clock.js';
import { raiseTo, type Instruments } from './instruments.js';
import { Recent } from './recent.js';

const MAIN_THREAD = 0;
/** A thread with work open reports every second. One that has been silent this long was terminated. */
const SILENT_THREAD_MS = 5000;
const MAX_STORES = 100;

/** The gauges of what is open and of what is waiting, from the latest word of each thread and store. */
export class StateGauges {
  readonly #threads = new Map<number, StatusEvent>();
  readonly #stores = new Recent<DeadLettersEvent, string>(MAX_STORES);

  constructor(instruments: Instruments) {
    instruments.gauge(METRICS.callsActive, (table) => {
      for (const calls of this.#statuses().flatMap((status) => status.calls)) table.at(calls).value += calls.count;
    });
    instruments.gauge(METRICS.pipelinesOpen, (table) => {
      for (const { labels, count } of this.#pipelines()) table.at(labels).value += count;
    });
    instruments.gauge(METRICS.pipelineOldest, (table) => {
      for (const { labels, age } of this.#pipelines()) raiseTo(table.at(labels), age);
    });
    instruments.gauge(METRICS.deadLetters, (table) => {
      for (const { labels, depth } of this.#queues()) table.at(labels).value += depth;
    });
    instruments.gauge(METRICS.deadLetterOldest, (table) => {
      for (const { labels, age } of this.#queues()) raiseTo(table.at(labels), age);
    });
  }

  write(event: StatusEvent | DeadLettersEvent): void {
    if (event.type === 'dead_letters') this.#stores.set(event.store, event);
    else if (event.calls.length + event.pipelines.length > 0) this.#threads.set(event.threadId, event);
    else this.#threads.delete(event.threadId);
  }

  /** For a process that is ending: a backend keeps showing the last value for minutes. */
  clearOpen(): void {
    this.#threads.clear();
  }

  #statuses(): StatusEvent[] {
    for (const { threadId, at } of this.#threads.values()) {
      if (threadId !== MAIN_THREAD && now() - at > SILENT_THREAD_MS) this.#threads.delete(threadId);
    }
    return [...this.#threads.values()];
  }

  #pipelines() {
    return this.#statuses().flatMap(({ pipelines }) =>
      pipelines.map(({ name, count, oldestMs }) => ({ labels: { pipeline: name }, count, age: oldestMs / 1000 })),
    );
  }

  #queues() {
    return this.#stores.values().flatMap(({ store, queues }) =>
      queues.map(({ name, depth, oldestAt }) => ({
        labels: { store, pipeline: name },
        depth,
        age: oldestAt === undefined ? 0 : (now() - oldestAt) / 1000,
      })),
    );
  }
}
