import type { Charge } from '../events/events.js';
import { LIMIT_KINDS } from '../events/outcomes.js';

/** Adds `times` the charge to `total`, in place. */
export function addCharge(total: Charge, charge: Charge, times = 1): Charge {
  for (const kind of LIMIT_KINDS) {
    const amount = charge[kind];
    if (amount) total[kind] = (total[kind] ?? 0) + amount * times;
  }
  return total;
}

/** Whether the charge is within `room`, in which a kind that is absent has no bound. */
export function fitsWithin(charge: Charge, room: Charge): boolean {
  return LIMIT_KINDS.every((kind) => (charge[kind] ?? 0) <= (room[kind] ?? Infinity));
}
