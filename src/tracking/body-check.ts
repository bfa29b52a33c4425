// What the sweep makes of a response body that has not ended.
import type { Attempt } from './attempt.js';
import type { Call } from './call.js';
import { listener } from './ledger.js';

/** Models think before they speak. */
const FIRST_OUTPUT_FACTOR = 5;
/** How long we hold a call open for an app that has all it needs, or has let go, and may yet read on. */
const UNATTENDED_MS = 10_000;
const ERROR_BODY_MS = 2000;

export interface Vigil {
  chunks: number;
  events: number;
  /** Awake time for which the app has waited with no model event. */
  silentMs: number;
  /** Awake time for which the app has left the body alone. */
  unattendedMs: number;
  stalled: boolean;
}

export function checkBody(call: Call, at: number, awakeMs: number, stallMs: number): void {
  const { attempt } = call;
  const { body, reader } = attempt;
  if (attempt.done || !body || !reader) return;
  if (!attempt.vigil) attempt.loosenSignal();
  if (attempt.signal?.aborted) return attempt.stopped();
  if (body.readUnseen?.() || body.collected?.()) return endUnattended(attempt);

  const progress = reader.progress();
  const events = body.inflate ? attempt.chunks : progress.events;
  const waiting = body.waiting();
  const elapsedMs = attempt.vigil ? awakeMs : 0;
  const vigil = (attempt.vigil ??= { chunks: 0, events: 0, silentMs: 0, unattendedMs: 0, stalled: false });
  const moved = vigil.chunks !== attempt.chunks;
  const spoke = vigil.events !== events || (moved && !attempt.streaming && progress.hasOutput);
  vigil.chunks = attempt.chunks;
  vigil.events = events;
  vigil.unattendedMs = waiting || moved ? 0 : vigil.unattendedMs + elapsedMs;
  vigil.silentMs = spoke ? 0 : vigil.silentMs + (waiting ? elapsedMs : 0);

  if (attempt.refused) return vigil.unattendedMs >= ERROR_BODY_MS ? attempt.end('unread') : undefined;
  if (moved) attempt.activeAt = at;
  if (spoke) call.scope?.progressed();
  if (vigil.unattendedMs >= UNATTENDED_MS && (attempt.released || progress.complete)) return endUnattended(attempt);

  const hasOutput = progress.hasOutput || (!!body.inflate && events > 0);
  if (vigil.stalled || progress.complete || vigil.silentMs < stallMs * (hasOutput ? 1 : FIRST_OUTPUT_FACTOR)) return;
  vigil.stalled = true;
  const { silentMs } = vigil;
  listener.observation({ type: 'stall', at, call: call.info, pool: attempt.pool.label, silentMs, hasOutput });
}

/** Ends an attempt whose body we will see no more of. */
export function endUnattended(attempt: Attempt): void {
  const { client, route } = attempt;
  // Some libraries show nothing of a `break`, as Bedrock's does without our hook. A false alarm is the worse mistake.
  const hidesCancel = client ? client.owner.options.hidesCancel : route.format.startsWith('bedrock');
  if (attempt.released || attempt.signal?.aborted || hidesCancel) attempt.stopped(undefined, attempt.activeAt);
  else attempt.end(attempt.body?.readUnseen?.() ? 'unread' : 'abandoned', attempt.activeAt);
}
