// The only module of protection that the preload loads, and only when protection is asked for.
import type { BudgetLease, BudgetRequest } from '../events/runtime.js';
import { guarded } from '../platform/guard.js';
import type { Settings } from '../settings/settings.js';
import type { Gate, Shadow } from '../tracking/gate.js';
import { acquire } from './acquire.js';
import { gateAwsClient } from './channels/aws.js';
import { gatedFetch } from './channels/fetch.js';
import { gateHttpAgents } from './channels/http.js';
import { gatedHttp2 } from './channels/http2.js';
import { Guard } from './guard.js';
import { Pools } from './pools.js';
import { shadowOf } from './shadow.js';
import { sharedKeepers } from './sharing.js';
import { backgroundClock, systemClock } from './system-clock.js';

export interface Protection {
  gate?: Gate;
  shadow?: Shadow;
  acquire?(request: BudgetRequest): Promise<BudgetLease | undefined>;
  /** Reports the limits in the settings that no request has matched. */
  review(): void;
}

const REVIEW_AFTER_MS = 600_000;

export function startProtection({ protect, store }: Settings): Protection {
  // A rehearsal must not take quota from processes that are protected for real.
  const pools =
    protect === 'shadow' ? new Pools(backgroundClock, false) : new Pools(systemClock, true, sharedKeepers(store));
  const review = guarded('protection', () => pools.reportUnusedLimits());
  backgroundClock.after(REVIEW_AFTER_MS, review);
  if (protect === 'shadow') return { shadow: shadowOf(pools), review };

  const guard = new Guard(pools);
  const gate: Gate = {
    fetch: (send, beforeTimer) => gatedFetch(guard, send, beforeTimer),
    awsClient: (client) => gateAwsClient(guard, client),
    httpAgents: () => gateHttpAgents(guard),
    http2: (session, origin, headers, open) => gatedHttp2(guard, { session, origin, headers, open }),
  };
  return { gate, review, acquire: (request) => acquire(pools, request) };
}
