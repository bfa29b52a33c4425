// One slow timer looks over all that is open, so that a call costs no timer of its own.
import { clearInterval, now, setInterval } from '../platform/clock.js';
import { guarded } from '../platform/guard.js';
import { currentSettings } from '../settings/current.js';
import { checkBody } from './body-check.js';
import { openCalls } from './call.js';
import { contextStorage } from './context.js';
import { openScopes } from './scope.js';
import { sendStatus } from './status.js';

const LONGEST_PERIOD_MS = 1000;
const SHORTEST_PERIOD_MS = 10;
const SWEEPS_PER_DEADLINE = 4;

let timer: NodeJS.Timeout | undefined;
let periodMs = Infinity;
let sweptAt = 0;

/** Sweeps often enough to notice a deadline of this length. */
export function sweepWithin(deadlineMs: number): void {
  const wanted = Math.min(Math.max(deadlineMs / SWEEPS_PER_DEADLINE, SHORTEST_PERIOD_MS), LONGEST_PERIOD_MS);
  if (wanted >= periodMs) return;
  clearInterval(timer);
  periodMs = wanted;
  sweptAt = now();
  timer = contextStorage.exit(() => setInterval(sweep, periodMs).unref());
}

export function stopSweeping(): void {
  clearInterval(timer);
  periodMs = Infinity;
}

const sweep = guarded('the sweep', () => {
  const at = now();
  // A late sweep means that the process was frozen or busy, which is nobody's silence.
  const awakeMs = Math.min(Math.max(at - sweptAt, 0), periodMs * 1.25);
  sweptAt = at;
  const { stallMs, stuckMs } = currentSettings();
  for (const call of openCalls) {
    if (call.patienceMs === undefined) checkBody(call, at, awakeMs, stallMs);
    else if ((call.patienceMs -= awakeMs) <= 0) call.giveUp();
  }
  // Innermost first, since only that one is reported.
  for (const scope of [...openScopes].reverse()) {
    if (!scope.awaitsReader && (scope.info?.kind !== 'pipeline' || scope.exemptFromStuck)) continue;
    if (scope.sleeps > 0) continue;
    scope.idleMs = scope.idleMs === undefined ? 0 : scope.idleMs + awakeMs;
    if (scope.idleMs < (scope.stuckMs ?? stuckMs)) continue;
    if (scope.awaitsReader) scope.end('cancelled');
    else scope.reportStuck(scope.idleMs);
  }
  sendStatus(at);
});
