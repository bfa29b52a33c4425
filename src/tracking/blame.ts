import type { ScopeInfo, ScopeResult } from '../events/events.js';
import { isFailure } from '../events/outcomes.js';
import { listener } from './ledger.js';
import type { Trouble } from './troubles.js';

/** Tells detection of a scope that has returned although these troubles stand, unless an inner one did so first. */
export function blame(scope: ScopeInfo, result: ScopeResult, troubles: Trouble[], at: number): void {
  const observe = (
    type: 'returned_despite' | 'returned_empty',
    flag: `blamedFor${'Swallowing' | 'Emptiness'}`,
    among: Trouble[],
  ) => {
    const fresh = among.filter((trouble) => !trouble[flag]);
    for (const trouble of fresh) trouble[flag] = true;
    if (fresh.length > 0) listener.observation({ type, at, scope, calls: fresh.map((trouble) => trouble.call) });
  };
  if (result !== 'ok' && result !== 'null') return;
  observe(
    'returned_despite',
    'blamedForSwallowing',
    troubles.filter((trouble) => isFailure(trouble.call.outcome)),
  );
  if (result === 'null') observe('returned_empty', 'blamedForEmptiness', troubles);
}
