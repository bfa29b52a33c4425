import type { Clock } from './clock.js';
import { newLedger, type Ledger } from './ledger.js';

/** Where a pool's ledger is kept. */
export interface Keeper {
  /** This process's name in the ledger. */
  readonly id: string;
  /** How often to look again while waiting, if others can change the ledger. */
  readonly pollMs: number;
  /** How often to show that we are alive while requests are under way. */
  readonly heartbeatMs: number;
  /** The ledger as last seen, and the time on its clock. For reading only. */
  peek(): { ledger: Ledger; now: number };
  /** Applies `change` atomically. It may be tried more than once; `done` gets the result that took effect. */
  transact<T>(change: (ledger: Ledger, now: number) => T, done: (result: T) => void): void;
}

export function memoryKeeper(clock: Clock): Keeper {
  const ledger = newLedger();
  return {
    id: 'local',
    pollMs: Infinity,
    heartbeatMs: Infinity,
    peek: () => ({ ledger, now: clock.now() }),
    transact: (change, done) => done(change(ledger, clock.now())),
  };
}
