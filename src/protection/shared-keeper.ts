import type { Clock } from '../budget/clock.js';
import type { Keeper } from '../budget/keeper.js';
import { holderOf, metersOf, newLedger, type Ledger } from '../budget/ledger.js';
import { spend } from '../budget/meters.js';
import type { RedisLedgers, Swap, SwapResult } from '../store/redis-ledgers.js';

export interface SharingListener {
  lost(error: unknown): void;
  resumed(): void;
}

/** A process that has been silent this long is taken for dead, and what it had under way is let go. */
const HOLDER_LIFE_MS = 10_000;
/** An idle process still counts for this long when the quota is divided. */
const MEMBER_LIFE_MS = 300_000;
const RECONNECT_MS = 1000;
/** A process that has never reached the store cannot know how many share the quota. */
const UNKNOWN_FLEET_SIZE = 2;
const NEVER_READ = '?';

/** Books in the shared ledger what this process used while it was alone, and adds the limits that it met meanwhile. */
function carryOver(before: Ledger, alone: Ledger, shared: Ledger, now: number): void {
  for (const meter of metersOf(shared)) {
    const used = (alone.spent[meter.kind] ?? 0) - (before.spent[meter.kind] ?? 0);
    spend(meter, Math.min(used, meter.limit) / alone.weight, now);
  }
  shared.turn = Math.max(shared.turn, alone.turn);
  shared.configured = { ...structuredClone(alone.configured), ...shared.configured };
  shared.learned = { ...structuredClone(alone.learned), ...shared.learned };
  if (alone.pause && alone.pause.until > (shared.pause?.until ?? 0)) shared.pause = { ...alone.pause };
}

/** Keeps a ledger in Redis, and goes on alone with this process's share of the quota while Redis is away. */
export class SharedKeeper implements Keeper {
  readonly id = crypto.randomUUID().slice(0, 13);
  readonly pollMs = 100;
  readonly heartbeatMs = HOLDER_LIFE_MS / 4;
  readonly #pool: string;
  readonly #store: RedisLedgers;
  readonly #clock: Clock;
  readonly #listener: SharingListener;
  /** After our last change that took effect. */
  #ledger = newLedger(this.id);
  #stored = { version: NEVER_READ, state: '' };
  #skewMs = 0;
  #writes = 0;
  /** From losing the store until our next write to it. `before` is the ledger as it was shared last. */
  #outage?: { before: Ledger; reachable: boolean; nextTryAt: number };

  constructor(pool: string, store: RedisLedgers, clock: Clock, listener: SharingListener) {
    this.#pool = pool;
    this.#store = store;
    this.#clock = clock;
    this.#listener = listener;
  }

  peek(): { ledger: Ledger; now: number } {
    return { ledger: this.#ledger, now: this.#now() };
  }

  transact<T>(change: (ledger: Ledger, now: number) => T, done: (result: T) => void): void {
    if (this.#outage && !this.#outage.reachable) {
      this.#tryToResume(this.#outage);
      done(change(this.#ledger, this.#now()));
      return;
    }
    this.#commit(change).then(done, (error: unknown) => {
      this.#goAlone(error);
      done(change(this.#ledger, this.#now()));
    });
  }

  #now(): number {
    return this.#clock.now() + this.#skewMs;
  }

  async #swap(swap: Omit<Swap, 'expected' | 'writer'>): Promise<SwapResult> {
    const sentAt = this.#clock.now();
    const result = await this.#store.swap(this.#pool, { ...swap, expected: this.#stored.version, writer: this.id });
    // Redis read its clock at some moment between our two readings.
    this.#skewMs = Math.min(Math.max(this.#skewMs, result.now - this.#clock.now()), result.now - sentAt);
    if (!result.won) this.#stored = result;
    else if (swap.next) this.#stored = swap.next;
    return result;
  }

  async #commit<T>(change: (ledger: Ledger, now: number) => T): Promise<T> {
    if (this.#stored.version === NEVER_READ) await this.#swap({});
    for (let losses = 0; ; losses++) {
      const now = this.#now();
      const ledger = this.#startingLedger(now);
      const result = change(ledger, now);
      const state = JSON.stringify(ledger);
      const next = state === this.#stored.state ? undefined : { version: `${this.id}/${++this.#writes}`, state };
      if (!(await this.#swap({ next, insist: losses > 0 })).won) continue;
      this.#ledger = ledger;
      if (this.#outage) this.#listener.resumed();
      this.#outage = undefined;
      return result;
    }
  }

  #startingLedger(now: number): Ledger {
    const { state } = this.#stored;
    // A store that has lost its data is filled again from what we last saw in it.
    const ledger: Ledger = state ? JSON.parse(state) : structuredClone(this.#outage?.before ?? this.#ledger);
    if (!state) ledger.epoch = `${this.id}/${this.#writes}`;
    if (this.#outage) carryOver(this.#outage.before, this.#ledger, ledger, now);
    for (const [id, { expiresAt = 0 }] of Object.entries(ledger.holders)) {
      if (id === this.id || expiresAt > now) continue;
      if (expiresAt + MEMBER_LIFE_MS < now) delete ledger.holders[id];
      else ledger.holders[id] = { inFlight: 0, unanswered: {}, expiresAt };
    }
    // Others may have taken us for dead, so our own record of what we have under way is the one that counts.
    const holder = (ledger.holders[this.id] = structuredClone(holderOf(this.#ledger, this.id)));
    if ((holder.expiresAt ?? 0) < now + HOLDER_LIFE_MS - this.heartbeatMs) holder.expiresAt = now + HOLDER_LIFE_MS;
    return ledger;
  }

  #goAlone(error: unknown): void {
    const ledger = this.#ledger;
    const nextTryAt = this.#clock.now() + RECONNECT_MS;
    if (this.#outage) {
      Object.assign(this.#outage, { reachable: false, nextTryAt });
      return;
    }
    this.#outage = { before: structuredClone(ledger), reachable: false, nextTryAt };
    ledger.weight = Object.keys(ledger.holders).length || UNKNOWN_FLEET_SIZE;
    ledger.epoch = `${this.id}/alone/${this.#writes}`;
    // The weight now stands in for what the others send.
    for (const [id, { expiresAt }] of Object.entries(ledger.holders)) {
      if (id !== this.id) ledger.holders[id] = { inFlight: 0, unanswered: {}, expiresAt };
    }
    this.#listener.lost(error);
  }

  #tryToResume(outage: { reachable: boolean; nextTryAt: number }): void {
    if (this.#clock.now() < outage.nextTryAt) return;
    outage.nextTryAt = Infinity;
    this.#swap({ background: true }).then(
      () => (outage.reachable = true),
      () => (outage.nextTryAt = this.#clock.now() + RECONNECT_MS),
    );
  }
}
