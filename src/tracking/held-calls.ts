import type { Failure } from '../events/outcomes.js';
import type { HeaderSource, RequestFacts, Route } from '../providers/types.js';
import { Attempt } from './attempt.js';
import { Call, openCalls } from './call.js';
import type { ClientCall } from './client-call.js';
import { contextStorage } from './context.js';
import { isTimeout } from './thrown.js';

export interface HeldRequest {
  url: string;
  route: Route;
  facts: RequestFacts;
  headers: HeaderSource;
  pool: string;
  since: number;
}

/**
 * Ends the call whose next attempt protection was holding, which may be its first. Without a `refusal`, its caller
 * stopped waiting with `error`. `limit` is what it was waiting for. Gives the call's id.
 */
export function endHeldCall(held: HeldRequest, error: unknown, refusal?: Failure, limit?: Failure): number {
  const client = contextStorage.getStore()?.client;
  const begun = client?.owner.call as Call | undefined;
  const call = begun && openCalls.has(begun) ? begun : unsentCall(held);
  const failure = refusal ?? (isTimeout(error) || byOwnTimer(client) ? { class: 'timeout' as const } : undefined);
  call.link(error);
  call.endHeld(held.pool, failure?.class ?? 'cancelled', failure, limit);
  return call.info.id;
}

/** The caller did not abort, so the library did. */
function byOwnTimer(client: ClientCall | undefined): boolean {
  return !!client && !client.abortedSignal && !client.options.abortsWithReason && !client.options.framework;
}

function unsentCall({ route, url, headers, facts, since }: HeldRequest): Call {
  const attempt = new Attempt(route, url, headers);
  Object.assign(attempt, { request: facts, done: true, startedAt: since });
  const call = new Call(attempt, facts);
  attempt.number = 0;
  return call;
}
