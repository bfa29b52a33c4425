import { readClient } from '../providers/clients.js';
import type { RequestFacts } from '../providers/types.js';
import type { Attempt } from './attempt.js';
import { Call, openCalls } from './call.js';
import { countDropped, listener, MAX_OPEN } from './ledger.js';
import { retryKey, waitingCalls } from './waiting-calls.js';

/** The call that an attempt belongs to: one that has been waiting for a retry, or a new one. */
export function callFor(attempt: Attempt, request: RequestFacts): Call | undefined {
  if (!listener.begin('request')) return undefined;
  const retried = retriedCall(attempt);
  if (retried?.retry(attempt)) return retried;
  if (openCalls.size >= MAX_OPEN) return void countDropped('calls');
  return new Call(attempt, request);
}

function retriedCall(attempt: Attempt): Call | undefined {
  if (attempt.client) return attempt.client.owner.call;
  if (waitingCalls.empty) return undefined;
  const client = readClient(attempt.headers);
  return client.retryCount === 0 ? undefined : waitingCalls.first(retryKey(attempt, client, client.retryCount));
}
