import type { StatusEvent } from '../events/events.js';
import { openCalls } from './call.js';
import { listener, threadId } from './ledger.js';
import { openScopes } from './scope.js';

const MIN_GAP_MS = 900;

let sentAt = 0;
let wasIdle = true;

/** Says what is open, about once a second. */
export function sendStatus(at: number, force = false): void {
  if (!force && Math.abs(at - sentAt) < MIN_GAP_MS) return;
  const calls = new Map<string, StatusEvent['calls'][number]>();
  for (const { info, attempt } of openCalls) {
    const { provider, model, place } = info;
    const pool = attempt.pool.label;
    const key = `${pool}\n${model}\n${place.agent}`;
    const entry = calls.get(key);
    if (entry) entry.count++;
    else calls.set(key, { pool, provider, model, agent: place.agent, count: 1 });
  }
  const pipelines = new Map<string, StatusEvent['pipelines'][number]>();
  for (const { info } of openScopes) {
    if (info?.kind !== 'pipeline') continue;
    const entry = pipelines.get(info.name);
    // Scopes are kept in the order that they opened, so the first of a name is the oldest.
    if (entry) entry.count++;
    else pipelines.set(info.name, { name: info.name, count: 1, oldestMs: at - info.startedAt });
  }
  const idle = calls.size + pipelines.size === 0;
  if (idle && wasIdle) return;
  wasIdle = idle;
  sentAt = at;
  listener.event({ type: 'status', at, threadId, calls: [...calls.values()], pipelines: [...pipelines.values()] });
}
