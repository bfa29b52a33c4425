import { now } from '../platform/clock.js';
import { currentSettings } from '../settings/current.js';
import { endUnattended } from './body-check.js';
import { type Call, openCalls } from './call.js';
import { openScopes } from './scope.js';
import { sendStatus } from './status.js';

/** Ends the calls that only a guess was keeping open, for a host that is about to freeze the process. */
export function endWaitingCalls(): void {
  for (const call of openCalls) call.callerMovedOn(undefined);
}

/** Ends all that is open. `drained` says that the event loop ran empty, so none of it could ever have finished. */
export function endEverything(drained: boolean): void {
  for (const call of openCalls) endAtExit(call, drained);
  const innermostFirst = [...openScopes].reverse();
  for (const scope of innermostFirst) {
    if (drained && scope.awaitsReader) scope.end('cancelled');
    else if (drained && scope.info?.kind === 'pipeline' && !scope.exemptFromStuck) scope.reportStuck();
  }
  for (const scope of innermostFirst) scope.end('interrupted');
  sendStatus(now(), true);
}

function endAtExit(call: Call, drained: boolean): void {
  const { attempt } = call;
  if (drained) call.giveUp();
  else call.callerMovedOn(undefined);
  if (attempt.body && !attempt.refused && !attempt.body.waiting()) {
    // Between two reads, only a long absence tells a reader that has gone from one that is busy.
    const longGone = (attempt.vigil?.unattendedMs ?? 0) >= currentSettings().stallMs;
    if (drained || longGone || attempt.released || !attempt.body.touched()) endUnattended(attempt);
  }
  if (attempt.done || attempt.refused) call.end('interrupted', undefined, now());
  else attempt.end('interrupted');
}
