// Finds the call behind an error that the app holds.
import type { CallEvent } from '../events/events.js';
import { now } from '../platform/clock.js';
import type { Call } from './call.js';
import { currentScope } from './context.js';
import { listener } from './ledger.js';
import { causesOf, statusOf } from './thrown.js';

const MAX_REFUSALS = 64;
const REFUSAL_LIFETIME_MS = 5000;

const callsByError = new WeakMap<object, Call>();
const recentRefusals: Call[] = [];
const reportedUnhandled = new WeakSet<Call>();

export function linkError(error: unknown, call: Call): void {
  if (typeof error === 'object' && error !== null) callsByError.set(error, call);
}

export function noteRefusal(call: Call): void {
  if (recentRefusals.push(call) > MAX_REFUSALS) recentRefusals.shift();
}

/** Some clients build their error out of our sight. It then stands for the latest refusal here with its status. */
function refusalLike(error: unknown): Call | undefined {
  const status = statusOf(error);
  if (status === undefined) return undefined;
  const scope = currentScope();
  const call = recentRefusals.findLast(
    (it) =>
      it.attempt.status === status &&
      now() - it.attempt.activeAt < REFUSAL_LIFETIME_MS &&
      (!scope || it.scope?.within(scope)),
  );
  if (call) linkError(error, call);
  return call;
}

function endedCallBehind(error: unknown): Call | undefined {
  const call =
    causesOf(error)
      .map((link) => callsByError.get(link))
      .find(Boolean) ?? refusalLike(error);
  call?.callerMovedOn(error);
  return call;
}

export function callBehind(error: unknown): CallEvent | undefined {
  return endedCallBehind(error)?.event;
}

export function rejectionUnhandled(error: unknown): void {
  const call = endedCallBehind(error);
  if (!call?.event || reportedUnhandled.has(call)) return;
  reportedUnhandled.add(call);
  // Nobody caught it, so nobody swallowed it.
  if (call.trouble) call.trouble.blamedForSwallowing = true;
  listener.observation({ type: 'unhandled_rejection', at: now(), call: call.event });
}
