import type { Charge, LimitReading, Priority } from '../events/events.js';
import type { Failure } from '../events/outcomes.js';
import { bookLate, expectedWait, obstacleTo, type Obstacle } from './admission.js';
import type { Clock } from './clock.js';
import { memoryKeeper, type Keeper } from './keeper.js';
import { applyRules, holderOf, metersOf, type Ledger, type Limit, type PoolRules, type Ticket } from './ledger.js';
import { Line, RANKS } from './line.js';
import { isHopeless, playRound, type Candidate, type Round } from './round.js';
import { recordAnswer, recordEnd, type Settlement } from './settlement.js';
import { Standings, type Credential } from './standings.js';

/** Leave to send one request. */
export interface Lease {
  readonly waitedMs: number;
  /** The provider accepted the request, with these limits in its headers. Optional. */
  answered(limits?: LimitReading[]): void;
  /** The request no longer counts as running, though its cost is not known yet. Optional. */
  vacate(): void;
  /** The request is over. Only the first call counts. */
  release(settlement?: Settlement): void;
}

export interface Refusal {
  reason: 'wait_too_long' | 'line_full';
  /** The limit that stood in the way. `retryAfterMs` is our best guess at when there will be room. */
  failure: Failure;
  waitedMs: number;
}

export interface BudgetRequest {
  charge: Charge;
  credential?: Credential;
  priority?: Priority;
  maxWaitMs?: number;
  /** For a retry: when its call first joined the line. */
  since?: number;
  /** Exactly one of these is called, perhaps before `request` returns, unless the request is withdrawn first. */
  admit(lease: Lease): void;
  refuse?(refusal: Refusal): void;
}

export interface PoolBudgetOptions extends PoolRules {
  maxWaiting?: number;
  keeper?: Keeper;
}

interface Waiter extends Candidate<Waiter> {
  request: BudgetRequest;
  joinedAt: number;
  left: boolean;
  cancelTimer?: () => void;
}

type Entry = (ledger: Ledger, now: number) => void;

/** The settlement of a request that was admitted and never sent. */
export const UNSENT: Settlement = {
  charge: { requests: 0, tokens: 0, input_tokens: 0, output_tokens: 0 },
  failure: { class: 'error' },
};

/** The quota of one pool, and the line of requests that wait for it. */
export class PoolBudget {
  readonly #clock: Clock;
  readonly #options: PoolBudgetOptions;
  readonly #keeper: Keeper;
  readonly #line = new Line<Waiter>();
  readonly #standings = new Standings();
  /** Answers and settlements that the ledger has yet to see. */
  #entries: Entry[] = [];
  #obstacle?: Obstacle;
  #cancelWake?: () => void;
  #playing = false;
  #due = false;
  #leases = 0;

  constructor(clock: Clock, options: PoolBudgetOptions = {}) {
    this.#clock = clock;
    this.#options = options;
    this.#keeper = options.keeper ?? memoryKeeper(clock);
  }

  get waiting(): number {
    return this.#line.length;
  }

  get idle(): boolean {
    return this.#line.length === 0 && this.#leases === 0;
  }

  /** The limits that are configured or have been learned. */
  limits(): Limit[] {
    return [...(this.#options.limits ?? []), ...metersOf(this.#keeper.peek().ledger)];
  }

  /** The limit that a newcomer would wait for, with a guess at the wait in `retryAfterMs`. */
  outlook(charge: Charge, priority: Priority = 'normal', credential?: Credential): Failure & { retryAfterMs: number } {
    const exhaustion = this.#standings.exhaustion(credential, this.#clock.now());
    if (exhaustion) return exhaustion;
    const { ledger, now } = this.#keeper.peek();
    const own = this.#obstacleNow(charge, RANKS[priority], credential);
    // The quota that stands in the way of other keys says nothing of this one's wait.
    if (!own && this.#obstacleNow(charge, RANKS[priority], undefined))
      return { class: 'rate_limited', retryAfterMs: 0 };
    const obstacle = own ?? this.#obstacle;
    const retryAfterMs = Math.ceil(expectedWait(ledger, charge, this.#line.ahead(RANKS[priority]), now));
    return { class: 'rate_limited', ...obstacle?.failure, retryAfterMs };
  }

  /** Joins the line. Gives a function that withdraws the request, if it is still waiting. */
  request(request: BudgetRequest): () => void {
    const { charge, credential, priority = 'normal', maxWaitMs = Infinity } = request;
    const joinedAt = this.#clock.now();
    const rank = RANKS[priority];
    const since = request.since ?? joinedAt;
    const deadline = joinedAt + maxWaitMs;
    const quotaLeft = () => this.#standings.left(credential, this.#clock.now());
    const waiter: Waiter = { request, charge, rank, since, joinedAt, deadline, quotaLeft, left: false };
    const full = this.#line.length >= (this.#options.maxWaiting ?? Infinity);
    this.#line.add(waiter);

    const obstacle = this.#obstacle?.firm ? this.#obstacleNow(charge, rank, credential) : undefined;
    if (full) this.#refuse(waiter, 'line_full');
    else if (this.#standings.exhaustion(credential, joinedAt)) this.#refuse(waiter, 'wait_too_long');
    else if (obstacle && isHopeless(obstacle, maxWaitMs)) this.#refuse(waiter, 'wait_too_long');
    // Behind others of its rank, a newcomer changes nothing unless it can use what they cannot.
    else if (!waiter.previous || this.#line.length <= 64) this.#play();

    if (!waiter.left && maxWaitMs < Infinity) {
      waiter.cancelTimer = this.#clock.after(maxWaitMs, () => this.#expire(waiter));
    }
    return () => {
      const first = !waiter.previous;
      if (this.#leave(waiter) && first) this.#play();
    };
  }

  /** Books a request that was sent before it was known to belong here. */
  adopt(charge: Charge, credential: Credential, sentAt: number): Lease {
    const { id } = this.#keeper;
    let ticket: Ticket;
    this.#entries.push(
      (ledger, now) => void (ticket = bookLate(ledger, id, charge, now - (this.#clock.now() - sentAt))),
    );
    return this.#lease(() => ticket, 0, credential);
  }

  #obstacleNow(charge: Charge, rank: number, credential: Credential): Obstacle | undefined {
    const left = this.#standings.left(credential, this.#clock.now());
    const { ledger, now } = this.#keeper.peek();
    return obstacleTo(ledger, this.#options, this.#keeper.id, { rank, since: now, charge }, now, left);
  }

  #exhaust(credential: Credential, failure: Failure): void {
    const known = this.#standings.exhaustion(credential, this.#clock.now());
    this.#standings.noteExhausted(credential, failure, this.#clock.now());
    if (known) return;
    const waiters = [...this.#line.cursor().upcoming(Infinity)];
    for (const waiter of waiters) if (waiter.request.credential === credential) this.#refuse(waiter, 'wait_too_long');
  }

  #expire(waiter: Waiter): void {
    // A round with a shared ledger takes a moment, and a request that there is room for should not miss it.
    if (this.#playing && !this.#obstacle) {
      waiter.cancelTimer = this.#clock.after(10, () => this.#expire(waiter));
      return;
    }
    const first = !waiter.previous;
    this.#refuse(waiter, 'wait_too_long');
    if (first) this.#play();
  }

  #leave(waiter: Waiter): boolean {
    if (waiter.left) return false;
    waiter.left = true;
    waiter.cancelTimer?.();
    this.#line.remove(waiter);
    return true;
  }

  #refuse(waiter: Waiter, reason: Refusal['reason']): void {
    if (!this.#leave(waiter)) return;
    const failure = this.outlook(waiter.charge, waiter.request.priority, waiter.request.credential);
    waiter.request.refuse?.({ reason, failure, waitedMs: this.#clock.now() - waiter.joinedAt });
  }

  /** Plays rounds until nothing new has happened. A loop, since a callback of one round often asks for the next. */
  #play(): void {
    this.#due = true;
    while (this.#due && !this.#playing) {
      this.#due = false;
      this.#playing = true;
      const entries = this.#entries;
      this.#entries = [];
      let returned = false;
      this.#keeper.transact(
        (ledger, now) => {
          applyRules(ledger, this.#options, now);
          for (const entry of entries) entry(ledger, now);
          return playRound(ledger, this.#options, this.#keeper.id, this.#line, now, now - this.#clock.now());
        },
        (round) => {
          try {
            this.#deliver(round);
          } finally {
            this.#playing = false;
          }
          if (returned && this.#due) this.#play();
        },
      );
      returned = true;
    }
  }

  #deliver({ admitted, refused, obstacle, streak }: Round<Waiter>): void {
    this.#line.streak = streak;
    this.#obstacle = obstacle;
    this.#cancelWake?.();
    const { pollMs, heartbeatMs } = this.#keeper;
    const busy = this.#leases + admitted.length > 0;
    const wakeMs = Math.ceil(obstacle ? Math.min(obstacle.waitMs, pollMs) : busy ? heartbeatMs : Infinity);
    this.#cancelWake = wakeMs < Infinity ? this.#clock.after(wakeMs, () => this.#play(), !obstacle) : undefined;

    for (const [waiter] of refused) this.#refuse(waiter, 'wait_too_long');
    for (const [waiter, ticket] of admitted) {
      const lease = this.#lease(() => ticket, this.#clock.now() - waiter.joinedAt, waiter.request.credential);
      if (this.#leave(waiter)) waiter.request.admit(lease);
      else lease.release(UNSENT);
    }
    if (!obstacle && this.#line.length > 0) this.#due = true;
  }

  #lease(ticket: () => Ticket, waitedMs: number, credential: Credential): Lease {
    const { id } = this.#keeper;
    let state: 'sent' | 'answered' | 'over' = 'sent';
    let running = true;
    const leaveSlot: Entry = (ledger) => void (holderOf(ledger, id).inFlight -= 1);
    const enter = (entry: Entry) => {
      this.#entries.push(entry);
      this.#play();
    };
    this.#leases += 1;
    return {
      waitedMs,
      answered: (limits = []) => {
        if (state !== 'sent') return;
        state = 'answered';
        this.#standings.noteReadings(credential, limits, this.#clock.now());
        enter((ledger, now) => recordAnswer(ledger, id, ticket(), limits, now));
      },
      release: (settlement = {}) => {
        if (state === 'over') return;
        const answered = state === 'answered';
        state = 'over';
        this.#leases -= 1;
        if (running) this.#entries.push(leaveSlot);
        running = false;
        const { failure, limits = [] } = settlement;
        if (failure?.class === 'quota_exhausted') this.#exhaust(credential, failure);
        else if (!answered) this.#standings.noteReadings(credential, limits, this.#clock.now());
        enter((ledger, now) => recordEnd(ledger, id, ticket(), answered, settlement, now));
      },
      vacate: () => {
        if (!running || this.#options.concurrency === undefined) return;
        running = false;
        enter(leaveSlot);
      },
    };
  }
}
