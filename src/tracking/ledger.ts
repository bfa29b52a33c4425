import type { DroppedEvent, WatchEvent } from '../events/events.js';
import type { Observation } from '../events/observations.js';
import { now } from '../platform/clock.js';

export const { threadId } = process.getBuiltinModule('node:worker_threads');

/** Where tracking sends what it learns. None of these may throw. */
export interface Listener {
  /** A scope or a model request is about to begin. Returns whether to watch it. */
  begin(what: 'scope' | 'request'): boolean;
  event(event: WatchEvent): void;
  observation(observation: Observation): void;
  /** Runs `work` with a scope's span active in the app's own OpenTelemetry, where we share that. */
  activate<T>(scopeId: number, work: () => T): T;
}

const NOBODY: Listener = { begin: () => false, event() {}, observation() {}, activate: (_, work) => work() };

export let listener = NOBODY;

export function setListener(next: Listener = NOBODY): void {
  listener = next;
}

/** The most calls, and the most scopes, that we hold open. Past it, new ones run unwatched. */
export const MAX_OPEN = 100_000;

export function countDropped(what: DroppedEvent['what']): void {
  listener.event({ type: 'dropped', at: now(), what, count: 1 });
}

// Each thread has its own range, since all threads' events meet in one exporter.
let lastId = threadId * 2 ** 36;

export function nextId(): number {
  return ++lastId;
}
