import { matcher, type Matcher } from './match.js';
import { Meter } from './meter.js';
import type { LimitRule } from './options.js';
import type { LimitName, MeterName, Problem, Provider, Readings, SimulatedRequest, TokenUsage } from './types.js';

const METER_NAMES = ['rpm', 'tpm', 'itpm', 'otpm', 'rpd', 'tpd'] as const;
const isDaily = (name: LimitName) => name === 'rpd' || name === 'tpd';
export const countsRequests = (name: LimitName) => name === 'rpm' || name === 'rpd' || name === 'concurrency';

type Amounts = Record<MeterName, number>;
const amounts = (tokens: number, itpm: number, otpm: number): Amounts => ({
  rpm: 1,
  rpd: 1,
  tpm: tokens,
  tpd: tokens,
  itpm,
  otpm,
});

interface Windows {
  windowMs: number;
  dayMs: number;
}

/** The limits that one model, or one group of models, draws on. */
export class Pool {
  readonly rule: LimitRule;
  readonly #provider: Provider;
  readonly #meters: [MeterName, Meter][] = [];
  #open = 0;

  constructor(rule: LimitRule, provider: Provider, { windowMs, dayMs }: Windows, now: number) {
    this.rule = rule;
    this.#provider = provider;
    for (const name of METER_NAMES) {
      const limit = rule[name];
      if (limit === undefined) continue;
      this.#meters.push([
        name,
        new Meter(limit, isDaily(name) ? dayMs : windowMs, rule.refill ?? provider.refill, now),
      ]);
    }
  }

  #reservation(request: SimulatedRequest): Amounts {
    return amounts(this.#provider.reserve(request), request.inputTokens, 0);
  }

  /** The worst thing in a request's way: one that no wait cures, or else the longest wait. */
  #obstacle(request: SimulatedRequest): Problem | undefined {
    const { contextTokens = Infinity, concurrency = Infinity } = this.rule;
    const base = { used: 0, status: 0, requested: request.inputTokens };
    if (request.inputTokens > contextTokens)
      return { ...base, kind: 'context', name: 'contextTokens', limit: contextTokens };

    const reservation = this.#reservation(request);
    let worst: Problem | undefined;
    for (const [name, meter] of this.#meters) {
      const { limit } = meter;
      // Output is charged as it is produced, so it needs only some room to begin.
      const requested = Math.max(1, reservation[name]);
      if (requested > limit && (name === 'tpm' || name === 'itpm'))
        return { ...base, kind: 'over_limit', name, limit, requested };
      const waitMs = meter.waitMs(requested, request.at);
      if (waitMs <= (worst?.waitMs ?? 0)) continue;
      const used = limit - meter.read(request.at).remaining;
      worst = { ...base, kind: isDaily(name) ? 'daily' : 'rate_limit', name, limit, used, requested, waitMs };
    }
    if (worst || this.#open < concurrency) return worst;
    return { ...base, kind: 'rate_limit', name: 'concurrency', limit: concurrency, used: this.#open, requested: 1 };
  }

  /** Charges a request, or says why it is refused. One that is admitted must be settled. */
  admit(request: SimulatedRequest): Problem | undefined {
    const problem = this.#obstacle(request);
    const reservation = this.#reservation(request);
    for (const [name, meter] of this.#meters) {
      const counted = !problem || (name === 'rpm' && this.#provider.countsRefused && meter.waitMs(1, request.at) === 0);
      if (counted) meter.take(reservation[name], request.at);
    }
    if (!problem) this.#open++;
    return problem;
  }

  /** Gives the tokens that the request has finally cost. Without `usage` the model never ran, and it costs none. */
  settle(request: SimulatedRequest, usage: TokenUsage | undefined, now: number): number {
    const reserved = this.#reservation(request);
    const cost = usage
      ? amounts(this.#provider.settle?.(request, usage) ?? reserved.tpm, usage.input - usage.cacheRead, usage.output)
      : amounts(0, 0, 0);
    for (const [name, meter] of this.#meters) meter.correct(cost[name] - reserved[name], request.at, now);
    this.#open--;
    return cost.tpm;
  }

  read(now: number): Readings {
    return Object.fromEntries(this.#meters.map(([name, meter]) => [name, meter.read(now)]));
  }
}

/** Finds each request's pool. */
export class Limiter {
  readonly #rules: { rule: LimitRule; matches: Matcher }[];
  readonly #windows: Windows;
  readonly #pools = new Map<string, Pool>();

  constructor(rules: LimitRule[], windows: Windows) {
    this.#rules = rules.map((rule) => ({ rule, matches: matcher({ model: rule.model, provider: rule.provider }) }));
    this.#windows = windows;
  }

  poolOf(request: SimulatedRequest, provider: Provider): Pool {
    const index = this.#rules.findIndex(({ matches }) => matches(request));
    const rule = this.#rules[index]?.rule ?? { shared: true };
    const key = `${index} ${request.provider} ${rule.shared ? '' : request.model}`;
    const pool = this.#pools.get(key) ?? new Pool(rule, provider, this.#windows, request.at);
    this.#pools.set(key, pool);
    return pool;
  }
}
