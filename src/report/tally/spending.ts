import { isFailure, isLimit } from '../../events/outcomes.js';
import { byText, entry, groupBy, sum } from '../collections.js';
import { NO_AGENT } from '../format.js';
import type { AttemptRecord, CallRecord } from '../log/records.js';
import { type OwnPrice, type Tariff, tariffFor, type TokenSums } from '../prices.js';
import type { AgentReport, CallCounts, ModelReport, Spending } from '../types.js';

/** What one agent sent to one model of one pool. */
interface Account {
  agent: string;
  pool: string;
  provider: string;
  model: string;
  tariff: Tariff | undefined;
  requests: number;
  limited: number;
  input?: number;
  output?: number;
  estimatedInput: number;
  estimatedOutput: number;
  /** Some answer came with no count of tokens, as a rerank's does, and so has no cost that we know. */
  uncounted: boolean;
  bands: Map<number, TokenSums>;
}

const noCalls = (): CallCounts => ({ calls: 0, failedCalls: 0, retries: 0, hiddenRetries: 0, hiddenRetryMs: 0 });
const noTokens = (): TokenSums => ({ requests: 0, input: 0, output: 0, cacheRead: 0, cacheWrite: 0 });

function sumKnown(values: (number | undefined)[]): number | undefined {
  const known = values.filter((value) => value !== undefined);
  return known.length > 0 ? sum(known, (value) => value) : undefined;
}

/** In whole billionths of a dollar, whose sums do not depend on their order. */
function costOf({ tariff, bands, uncounted }: Account): number | undefined {
  if (bands.size === 0) return uncounted ? undefined : 0;
  return tariff && sum(bands, ([band, sums]) => Math.round(tariff.cost(band, sums) * 1e9));
}

function spendingOf(accounts: Account[]): Spending {
  const costs = accounts.map(costOf);
  const unpriced = accounts.filter((_, index) => costs[index] === undefined).map(({ model }) => model);
  const cost = sum(costs, (cost) => cost ?? 0);
  return {
    requests: sum(accounts, (account) => account.requests),
    limited: sum(accounts, (account) => account.limited),
    inputTokens: sumKnown(accounts.map((account) => account.input)),
    outputTokens: sumKnown(accounts.map((account) => account.output)),
    estimatedInputTokens: sum(accounts, (account) => account.estimatedInput),
    estimatedOutputTokens: sum(accounts, (account) => account.estimatedOutput),
    costUsd: cost === 0 && unpriced.length > 0 ? undefined : cost / 1e9,
    unpricedModels: [...new Set(unpriced)].sort(),
  };
}

export function tokensOf({ inputTokens = 0, outputTokens = 0 }: Spending): number {
  return inputTokens + outputTokens;
}

export function estimatedTokensOf(spending: Spending): number {
  return spending.estimatedInputTokens + spending.estimatedOutputTokens;
}

/** Calls, requests, tokens and cost. */
export class SpendingTally {
  readonly #prices: ReadonlyMap<string, OwnPrice>;
  readonly #accounts: Account[] = [];
  /** By pool, then agent. */
  readonly #index = new Map<string, Map<string, Account[]>>();
  readonly #calls = new Map<string, CallCounts>();

  constructor(prices: ReadonlyMap<string, OwnPrice>) {
    this.#prices = prices;
  }

  #account({ agent = NO_AGENT, pool, provider, model }: AttemptRecord): Account {
    const agents = entry(this.#index, pool, () => new Map<string, Account[]>());
    const accounts = entry(agents, agent, () => []);
    let account = accounts.find((account) => account.model === model && account.provider === provider);
    if (!account) {
      const tariff = tariffFor(provider, model, this.#prices);
      const counts = { requests: 0, limited: 0, estimatedInput: 0, estimatedOutput: 0, uncounted: false };
      account = { agent, pool, provider, model, tariff, ...counts, bands: new Map() };
      accounts.push(account);
      this.#accounts.push(account);
    }
    return account;
  }

  addAttempt(attempt: AttemptRecord): void {
    const { usage, estimated, outcome } = attempt;
    const account = this.#account(attempt);
    account.requests++;
    if (isLimit(outcome)) account.limited++;
    const input = usage?.input ?? estimated?.input;
    const output = usage?.output ?? estimated?.output;
    if (input === undefined && output === undefined) {
      account.uncounted ||= !isFailure(outcome);
      return;
    }
    if (input !== undefined) account.input = (account.input ?? 0) + input;
    if (output !== undefined) account.output = (account.output ?? 0) + output;
    if (usage?.input === undefined) account.estimatedInput += input ?? 0;
    if (usage?.output === undefined) account.estimatedOutput += output ?? 0;

    const sums = entry(account.bands, account.tariff?.bandOf(input ?? 0, attempt.at) ?? 0, noTokens);
    const cacheRead = usage?.cacheRead ?? 0;
    const cacheWrite = usage?.cacheWrite ?? 0;
    sums.requests++;
    sums.input += Math.max(input ?? 0, cacheRead + cacheWrite);
    sums.output += output ?? 0;
    sums.cacheRead += cacheRead;
    sums.cacheWrite += cacheWrite;
  }

  addCall({ agent = NO_AGENT, outcome, attempts, hiddenRetries, retryMs = 0 }: CallRecord): void {
    const counts = entry(this.#calls, agent, noCalls);
    const retries = Math.max(0, attempts - 1);
    counts.calls++;
    if (isFailure(outcome) || outcome === 'truncated') counts.failedCalls++;
    counts.retries += retries;
    if (!hiddenRetries) return;
    counts.hiddenRetries += retries;
    counts.hiddenRetryMs += retryMs;
  }

  totals(): CallCounts & Spending {
    const totals = noCalls();
    for (const key of Object.keys(totals) as (keyof CallCounts)[]) {
      totals[key] = sum(this.#calls.values(), (counts) => counts[key]);
    }
    return { ...totals, ...spendingOf(this.#accounts) };
  }

  agents(): AgentReport[] {
    const groups = groupBy(this.#accounts, (account) => account.agent);
    return [...new Set([...groups.keys(), ...this.#calls.keys()])]
      .map((agent) => ({ agent, ...(this.#calls.get(agent) ?? noCalls()), ...spendingOf(groups.get(agent) ?? []) }))
      .sort((a, b) => tokensOf(b) - tokensOf(a) || byText(a.agent, b.agent));
  }

  models(): ModelReport[] {
    return [...groupBy(this.#accounts, ({ provider, model }) => `${provider}\n${model}`).values()]
      .map((accounts) => ({ provider: accounts[0]!.provider, model: accounts[0]!.model, ...spendingOf(accounts) }))
      .sort((a, b) => tokensOf(b) - tokensOf(a) || byText(a.model, b.model) || byText(a.provider, b.provider));
  }

  ofPool(pool: string): Spending {
    return spendingOf([...(this.#index.get(pool)?.values() ?? [])].flat());
  }
}
