import type { Clock } from '../budget/clock.js';
import { PoolBudget } from '../budget/pool-budget.js';
import type { Keeper } from '../budget/keeper.js';
import type { Limit } from '../budget/ledger.js';
import type { Charge, Usage } from '../events/events.js';
import { LIMIT_KINDS } from '../events/outcomes.js';
import { reportOnce } from '../platform/terminal.js';
import { chargeOf } from '../providers/charges.js';
import { generates } from '../providers/formats/list.js';
import { poolOf, type Pool } from '../providers/pools.js';
import type { HeaderSource, RequestFacts, Route } from '../providers/types.js';
import { currentSettings } from '../settings/current.js';
import type { LimitSetting } from '../settings/settings.js';
import { rulesFor } from './rules.js';

/** What decides a request's pool. */
export interface Destination {
  route: Route;
  facts: RequestFacts;
  headers: HeaderSource;
}

/** A request in a pool's line, which may turn out to belong to another pool. */
export interface PoolWaiter {
  rank: number;
  belongs(): boolean;
  leave(): void;
  moveOn(): void;
}

const MAX_POOLS = 10_000;
const FIRST_OUTPUT_GUESS = 256;
const OUTPUT_WEIGHT = 0.1;
const SENDS_NO_LIMITS = /^(gcp\.|aws\.bedrock)/;

/** One pool's budget, and what else the gate has learned of it. */
export class GuardedPool {
  readonly label: string;
  readonly budget: PoolBudget;
  /** The budget's own list, so a limit that is added here applies at once. */
  readonly limits: Limit[];
  readonly limitsConcurrency: boolean;
  /** The first request that drew on it. */
  readonly example: Pick<Route, 'provider' | 'region'> & { model: string };
  readonly waiters = new Set<PoolWaiter>();
  #usualOutput = FIRST_OUTPUT_GUESS;

  constructor(
    { label, setting, configured }: Pool,
    { route, facts }: Destination,
    clock: Clock,
    probes: boolean,
    keeper?: Keeper,
  ) {
    this.label = label;
    this.limits = configured.map(({ kind, windowMs, limit = Infinity }) => ({ kind, windowMs, limit }));
    this.limitsConcurrency = setting?.concurrency !== undefined;
    this.example = { provider: route.provider, region: route.region, model: facts.model };
    const nothingToLearn = this.limits.length > 0 && SENDS_NO_LIMITS.test(route.provider);
    this.budget = new PoolBudget(clock, {
      limits: this.limits,
      concurrency: setting?.concurrency,
      maxWaiting: rulesFor(undefined).maxWaiting,
      probe: probes && !nothingToLearn,
      keeper,
    });
  }

  /** What the provider takes on arrival, and what it is likely to take for output as that is produced. */
  reservation(route: Route, facts: RequestFacts): Charge {
    const charge = chargeOf(route, facts, undefined);
    if (!generates(route)) return charge;
    const output = Math.ceil(Math.min(this.#usualOutput, facts.maxTokens ?? Infinity));
    const likely = chargeOf(route, facts, { outcome: 'ok', usage: { output } });
    for (const kind of LIMIT_KINDS) charge[kind] = Math.max(charge[kind] ?? 0, likely[kind] ?? 0);
    return charge;
  }

  noteUsage({ output }: Usage): void {
    if (output !== undefined) this.#usualOutput += (output - this.#usualOutput) * OUTPUT_WEIGHT;
  }
}

/** The pools of this thread, by label. */
export class Pools {
  readonly #pools = new Map<string, GuardedPool>();
  readonly #usedSettings = new Set<LimitSetting | undefined>();
  readonly #clock: Clock;
  readonly #probes: boolean;
  readonly #keeperFor: (label: string) => Keeper | undefined;

  constructor(clock: Clock, probes: boolean, keeperFor: (label: string) => Keeper | undefined = () => undefined) {
    this.#clock = clock;
    this.#probes = probes;
    this.#keeperFor = keeperFor;
  }

  of(destination: Destination, responseHeaders?: HeaderSource): GuardedPool {
    const { route, facts, headers } = destination;
    const described = poolOf(route, facts.model, headers, responseHeaders, currentSettings().limits);
    this.#usedSettings.add(described.setting);
    let pool = this.#pools.get(described.label);
    if (pool) return pool;
    if (this.#pools.size >= MAX_POOLS) this.#forgetOne();
    const keeper = rulesFor(undefined).pacing ? this.#keeperFor(described.label) : undefined;
    // Work that we cannot see has no host, and no response to learn from.
    pool = new GuardedPool(described, destination, this.#clock, this.#probes && route.host !== '', keeper);
    this.#pools.set(pool.label, pool);
    return pool;
  }

  /** The newest pool that fits, which is the one that names the account, if any does. */
  find(fits: (pool: GuardedPool) => boolean): GuardedPool | undefined {
    return [...this.#pools.values()].findLast(fits);
  }

  reportUnusedLimits(): void {
    if (this.#pools.size === 0) return;
    const seen = [...this.#pools.keys()].slice(0, 5).join(', ');
    for (const [index, setting] of currentSettings().limits.entries()) {
      const { provider, region, model, account, ...amounts } = setting;
      if (this.#usedSettings.has(setting) || (account && Object.keys(amounts).length === 0)) continue;
      const name = `limits[${index}] ${JSON.stringify({ provider, region, model })}`;
      reportOnce(name, `${name} has applied to no request. The first entry that matches is used. Pools seen: ${seen}.`);
    }
  }

  #forgetOne(): void {
    for (const [label, pool] of this.#pools) if (pool.budget.idle) return void this.#pools.delete(label);
  }
}
