import type { Keeper } from '../budget/keeper.js';
import { printable, writeStderr } from '../platform/terminal.js';
import { currentSettings } from '../settings/current.js';
import { StoreError } from '../store/errors.js';
import { checkLocation } from '../store/location.js';
import { isRedisUrl, RedisConnection } from '../store/redis-connection.js';
import { RedisLedgers } from '../store/redis-ledgers.js';
import { SharedKeeper } from './shared-keeper.js';
import { systemClock } from './system-clock.js';

function ledgersIn(store: string | undefined): RedisLedgers | undefined {
  return store && isRedisUrl(store) ? new RedisLedgers(new RedisConnection(store)) : undefined;
}

/** Gives each pool a keeper in Redis, if the store is one. A malformed `storeAtStart` throws, and so stops the start. */
export function sharedKeepers(storeAtStart: string | undefined): (pool: string) => Keeper | undefined {
  if (storeAtStart) checkLocation(storeAtStart);
  let ledgers = ledgersIn(storeAtStart);
  /** An outage is reported once, however many pools it touches. */
  let lost = false;
  const say = (message: string) => writeStderr(`ratewatch: ${printable(message)}\n`);
  const listener = {
    lost(error: unknown) {
      const reason = error instanceof StoreError ? error.message : 'The shared budget could not be read.';
      if (!lost) say(`${reason} Until it is back, this process keeps to its last share of the quota.`);
      lost = true;
    },
    resumed() {
      if (lost) say(`the budget is shared through ${ledgers?.label} again.`);
      lost = false;
    },
  };
  return (pool) => {
    ledgers ??= ledgersIn(currentSettings().store);
    return ledgers && new SharedKeeper(pool, ledgers, systemClock, listener);
  };
}
