import type { Limit } from '../../budget/ledger.js';
import { LIMIT_KINDS, type LimitKind } from '../../events/outcomes.js';
import { byText, entry, sum } from '../collections.js';
import { SAFE_SHARE } from '../findings.js';
import { type ReadCounts, readLogs, type ReadOptions } from '../log/read-logs.js';
import type { LogLine } from '../log/records.js';
import type { OwnPrice } from '../prices.js';
import { createNameCaps } from '../tally/names.js';
import { SpendingTally } from '../tally/spending.js';
import { DAY_MS, MINUTE_MS, peakOf } from '../tally/uses.js';
import { assumptionsOf, warningsOf } from './caveats.js';
import { type Demand, DemandTally } from './demand.js';
import { replay, type Waits } from './replay.js';
import { judgeOffer, type Offer, type Verdict } from './reserved.js';

export interface PlanOptions extends ReadOptions {
  growth: number;
  /** Only the pools of this name or model or, if there are none, those whose name holds it. */
  pool?: string;
  rpm?: number;
  tpm?: number;
  refill?: 'continuous' | 'window';
  offer?: Offer;
  prices?: ReadonlyMap<string, OwnPrice>;
}

export interface Need {
  kind: LimitKind;
  windowMs: number;
  /** With growth. */
  peak: number;
  /** The smallest limit of which the peak is at most 70%. */
  needed: number;
  current?: number;
  /** The log is shorter than the window, so the peak is its mean rate kept up all day. */
  extrapolated?: true;
}

export interface PoolPlan {
  pool: string;
  calls: number;
  guessedCalls: number;
  needs: Need[];
  replay?: Waits & { rpm?: number; tpm?: number; refill: 'continuous' | 'window' };
  reserved?: Verdict;
}

export interface Plan {
  version: 1;
  from: string;
  to: string;
  growth: number;
  pools: PoolPlan[];
  warnings: string[];
  assumptions: string[];
  log: ReadCounts;
}

const REFILLING_PROVIDERS = ['openai', 'anthropic', 'groq'];

function needsOf({ uses, limits }: Demand, growth: number, spanMs: number): Need[] {
  const need = (kind: LimitKind, windowMs: number): Need => {
    const extrapolated = windowMs > spanMs || undefined;
    const peak = peakOf(uses, kind, windowMs).amount * growth * (extrapolated ? windowMs / spanMs : 1);
    const known = limits.find((limit) => limit.kind === kind && limit.windowMs === windowMs);
    // The nudge keeps a quotient such as 700 / 0.7 from being rounded up past 1000.
    const needed = Math.ceil(peak / SAFE_SHARE - 1e-6);
    return { kind, windowMs, peak: Math.round(peak), needed, current: known?.limit, extrapolated };
  };
  const split = (kind: LimitKind) => kind === 'input_tokens' || kind === 'output_tokens';
  const byMinute = LIMIT_KINDS.filter((kind) => !split(kind) || limits.some((limit) => limit.kind === kind));
  return [...byMinute.map((kind) => need(kind, MINUTE_MS)), need('requests', DAY_MS), need('tokens', DAY_MS)].filter(
    ({ peak }) => peak > 0,
  );
}

function replayOf(demand: Demand, { rpm, tpm, growth, refill }: PlanOptions): PoolPlan['replay'] {
  refill ??= REFILLING_PROVIDERS.includes(demand.provider) ? 'continuous' : 'window';
  const rule = { windowMs: MINUTE_MS, refills: refill === 'continuous' };
  const limits: Limit[] = [];
  if (rpm) limits.push({ kind: 'requests', limit: rpm, ...rule });
  if (tpm) limits.push({ kind: 'tokens', limit: tpm, ...rule });
  return limits.length > 0 ? { rpm, tpm, refill, ...replay(demand.uses, limits, growth) } : undefined;
}

async function readDemand(files: string[], options: PlanOptions) {
  const capNames = createNameCaps();
  const tallies = new Map<string, DemandTally>();
  const spending = new SpendingTally(options.prices ?? new Map());
  let [from, to] = [Infinity, -Infinity];

  function add(line: LogLine): void {
    if (line.type !== 'attempt' && line.type !== 'call') return;
    capNames(line);
    from = Math.min(from, line.at);
    to = Math.max(to, line.at + line.ms);
    const tally = entry(tallies, line.pool, () => new DemandTally());
    if (line.type === 'call') return tally.addCall(line);
    tally.addAttempt(line);
    if (options.offer) spending.addAttempt(line);
  }

  const log = await readLogs(files, add, options);
  const demands = [...tallies].map(([pool, tally]) => ({ pool, demand: tally.finish() }));
  return { demands: demands.filter(({ demand }) => demand.uses.order.length > 0), spending, from, to, log };
}

/** A whole name comes first, or gpt-5 could never be had without gpt-5-mini. */
function choosePools<Item extends { pool: string }>(items: Item[], filter: string): Item[] {
  const text = filter.toLowerCase();
  const holding = items.filter(({ pool }) => pool.toLowerCase().includes(text));
  const named = holding.filter(({ pool }) => `/${pool.toLowerCase()}`.endsWith(`/${text}`));
  if (holding.length > 0) return named.length > 0 ? named : holding;
  const names = items.map(({ pool }) => pool).sort();
  throw new Error(`no pool's name holds "${filter}". The log has: ${names.slice(0, 20).join(', ')}`);
}

/** What the recorded demand needs, and how it would fare under other limits. */
export async function makePlan(files: string[], options: PlanOptions): Promise<Plan> {
  const { demands, spending, from, to, log } = await readDemand(files, options);
  const { growth, offer, pool: filter = '' } = options;
  if (demands.length === 0) throw new Error('the log holds no LLM calls, so there is nothing to plan from.');

  const spanMs = Math.max(MINUTE_MS, to - from);
  const pools = choosePools(demands, filter).map(({ pool, demand }): PoolPlan => {
    const { costUsd, unpricedModels } = spending.ofPool(pool);
    const circumstances = { growth, spanMs, costUsd: unpricedModels.length > 0 ? undefined : costUsd };
    return {
      pool,
      calls: demand.uses.order.length,
      guessedCalls: demand.guessedCalls,
      needs: needsOf(demand, growth, spanMs),
      replay: replayOf(demand, options),
      reserved: offer && judgeOffer(demand, offer, circumstances),
    };
  });
  pools.sort((a, b) => b.calls - a.calls || byText(a.pool, b.pool));
  const basis = {
    growth,
    spanMs: to - from,
    calls: sum(pools, (pool) => pool.calls),
    guessedCalls: sum(pools, (pool) => pool.guessedCalls),
    pools: pools.length,
    replayed: Boolean(options.rpm ?? options.tpm),
    offer,
  };
  const period = { from: new Date(from).toISOString(), to: new Date(to).toISOString() };
  return { version: 1, ...period, growth, pools, warnings: warningsOf(basis), assumptions: assumptionsOf(basis), log };
}
