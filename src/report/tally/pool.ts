import { isLimit, LIMIT_KINDS } from '../../events/outcomes.js';
import { Column } from '../collections.js';
import { NO_AGENT } from '../format.js';
import type { AttemptRecord } from '../log/records.js';
import type { LimitUse, PoolReport } from '../types.js';
import { type KnownLimit, LimitTally } from './limits.js';
import { DAY_MS, MINUTE_MS, peakConcurrency, peakOf, topAgentOf, UseList, type Uses } from './uses.js';

/** A pool's figures, and the rows behind them for a chart. */
export interface PoolDetail {
  report: PoolReport;
  uses: Uses;
  /** When requests met a limit or overload. */
  limitedAt: Float64Array;
}

/** The peak as a share of the limit; 0 where the limit is unknown. */
export function fullness(use: LimitUse | undefined): number {
  return use?.limit ? use.peak / use.limit : 0;
}

/** The model, unless that would not tell this pool from the others. */
export function poolName(pool: PoolReport, pools: PoolReport[]): string {
  const [model = '', ...more] = pool.models;
  const shared = pools.some((other) => other !== pool && other.models.includes(model));
  return more.length > 0 || shared ? pool.pool : model;
}

function limitUse(uses: Uses, { kind, windowMs, limit }: Omit<KnownLimit, 'limit'> & { limit?: number }): LimitUse {
  const peak = peakOf(uses, kind, windowMs);
  const top = topAgentOf(uses, kind, windowMs, peak.at);
  const peakAt = new Date(peak.at).toISOString();
  return { kind, windowMs, limit, peak: peak.amount, peakAt, topAgent: top.name, topAgentUse: top.amount };
}

/** The use of each known limit, and the use by the minute of whatever is charged with no short limit known. */
function limitUses(uses: Uses, known: KnownLimit[]): LimitUse[] {
  const unknown = LIMIT_KINDS.filter((kind) => !known.some((limit) => limit.kind === kind && limit.windowMs < DAY_MS))
    .filter((kind) => kind === 'requests' || kind === 'tokens')
    .map((kind) => limitUse(uses, { kind, windowMs: MINUTE_MS }))
    .filter((use) => use.peak > 0);
  return [...known.map((limit) => limitUse(uses, limit)), ...unknown.reverse()].sort(
    (a, b) => fullness(b) - fullness(a),
  );
}

/** What was sent to one pool, against its limits. */
export class PoolTally {
  readonly #uses = new UseList();
  readonly #limits = new LimitTally();
  readonly #limitedAt = new Column(Float64Array);
  readonly #providers = new Set<string>();
  readonly #models = new Set<string>();
  readonly #refusals = { rateLimited: 0, quotaExhausted: 0, overloaded: 0 };

  add(attempt: AttemptRecord): void {
    const { at, ms, outcome } = attempt;
    this.#uses.add(at, ms, attempt.agent ?? NO_AGENT, attempt.charge);
    this.#limits.add(attempt);
    this.#providers.add(attempt.provider);
    this.#models.add(attempt.model);
    if (!isLimit(outcome)) return;
    this.#limitedAt.push(at + ms);
    if (outcome === 'rate_limited') this.#refusals.rateLimited++;
    else if (outcome === 'overloaded') this.#refusals.overloaded++;
    else this.#refusals.quotaExhausted++;
  }

  finish(pool: string): PoolDetail {
    const uses = this.#uses.sorted();
    const report: PoolReport = {
      pool,
      provider: [...this.#providers].sort()[0]!,
      models: [...this.#models].sort(),
      requests: uses.order.length,
      ...this.#refusals,
      peakRpm: peakOf(uses, 'requests', MINUTE_MS).amount,
      peakTpm: peakOf(uses, 'tokens', MINUTE_MS).amount || undefined,
      peakConcurrency: peakConcurrency(uses),
      concurrencyLimit: this.#limits.concurrency,
      limits: limitUses(uses, this.#limits.latest()),
    };
    return { report, uses, limitedAt: this.#limitedAt.values() };
  }
}
