import type { Charge, Priority } from '../events/events.js';
import { addCharge } from './charge.js';

export const RANKS: Record<Priority, number> = { high: 0, normal: 1, low: 2 };

/** Whoever has waited this long, and longest of all, gets one turn in `AGED_TURN` whatever the priority. */
const AGED_MS = 5000;
const AGED_TURN = 5;

export interface Queued<Self> {
  rank: number;
  since: number;
  charge: Charge;
  previous?: Self;
  next?: Self;
}

interface Lane<T> {
  first?: T;
  last?: T;
  total: Charge;
}

/** Walks a line in the order of service, without changing it. */
export class Cursor<T extends Queued<T>> {
  readonly #heads: (T | undefined)[];
  /** Turns given by priority since the last one given by age. */
  streak: number;

  constructor(heads: (T | undefined)[], streak: number) {
    this.#heads = heads;
    this.streak = streak;
  }

  /** The next to be served, and whether that is for its age. It keeps an aged turn until it is passed. */
  peek(now: number): { entry: T; aged: boolean } | undefined {
    let best: T | undefined;
    let oldest: T | undefined;
    for (const head of this.#heads) {
      best ??= head;
      if (head && (!oldest || head.since < oldest.since)) oldest = head;
    }
    if (!best || !oldest) return undefined;
    const aged = this.streak >= AGED_TURN - 1 && now - oldest.since >= AGED_MS;
    return { entry: aged ? oldest : best, aged };
  }

  pass({ entry, aged }: { entry: T; aged: boolean }): void {
    this.#heads[entry.rank] = entry.next;
    this.streak = aged ? 0 : this.streak + 1;
  }

  /** Up to `count` of those not yet passed, by priority. */
  *upcoming(count: number): Generator<T> {
    for (const head of this.#heads) {
      for (let entry = head; entry && count-- > 0; entry = entry.next) yield entry;
    }
  }
}

/** Waiters by priority, oldest first. Joining at the back and leaving take constant time. */
export class Line<T extends Queued<T>> {
  readonly #lanes: Lane<T>[] = Object.values(RANKS).map(() => ({ total: {} }));
  length = 0;
  streak = 0;

  add(entry: T): void {
    const lane = this.#lanes[entry.rank]!;
    // A retry keeps the place that its call first had, which is near the front.
    let next = lane.last && lane.last.since > entry.since ? lane.first : undefined;
    while (next && next.since <= entry.since) next = next.next;
    this.#link(lane, next ? next.previous : lane.last, entry);
    this.#link(lane, entry, next);
    addCharge(lane.total, entry.charge);
    this.length += 1;
  }

  remove(entry: T): void {
    const lane = this.#lanes[entry.rank]!;
    this.#link(lane, entry.previous, entry.next);
    entry.previous = entry.next = undefined;
    addCharge(lane.total, entry.charge, -1);
    this.length -= 1;
  }

  cursor(): Cursor<T> {
    return new Cursor(
      this.#lanes.map((lane) => lane.first),
      this.streak,
    );
  }

  /** The sum of the charges that a newcomer of this rank would find before it. */
  ahead(rank: number): Charge {
    return this.#lanes.slice(0, rank + 1).reduce<Charge>((sum, lane) => addCharge(sum, lane.total), {});
  }

  #link(lane: Lane<T>, previous: T | undefined, next: T | undefined): void {
    if (previous) previous.next = next;
    else lane.first = next;
    if (next) next.previous = previous;
    else lane.last = previous;
  }
}
