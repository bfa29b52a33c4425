import type { Charge } from '../../events/events.js';
import { LIMIT_KINDS, type LimitKind } from '../../events/outcomes.js';
import { byText, Column, entry } from '../collections.js';

export const MINUTE_MS = 60_000;
export const DAY_MS = 86_400_000;

/** Requests to one pool as columns, which take some 30 bytes a row. `order` lists the rows by time. */
export interface Uses {
  order: Uint32Array;
  at: Float64Array;
  ms: Float32Array;
  /** A position in `agents`. */
  agent: Uint16Array;
  agents: string[];
  charges: Record<LimitKind, Float32Array>;
}

export interface Peak {
  amount: number;
  at: number;
}

export class UseList {
  readonly #at = new Column(Float64Array);
  readonly #ms = new Column(Float32Array);
  readonly #agent = new Column(Uint16Array);
  readonly #agents = new Map<string, number>();
  readonly #requests = new Column(Float32Array);
  readonly #tokens = new Column(Float32Array);
  readonly #input = new Column(Float32Array);
  readonly #output = new Column(Float32Array);

  add(at: number, ms: number, agent: string, charge: Charge): void {
    this.#at.push(at);
    this.#ms.push(Math.max(0, ms));
    this.#agent.push(entry(this.#agents, agent, () => this.#agents.size));
    this.#requests.push(charge.requests ?? 0);
    this.#tokens.push(charge.tokens ?? 0);
    this.#input.push(charge.input_tokens ?? 0);
    this.#output.push(charge.output_tokens ?? 0);
  }

  sorted(): Uses {
    const at = this.#at.values();
    const ms = this.#ms.values();
    const charges = {
      requests: this.#requests.values(),
      tokens: this.#tokens.values(),
      input_tokens: this.#input.values(),
      output_tokens: this.#output.values(),
    };
    const byCharge = (a: number, b: number) =>
      LIMIT_KINDS.reduce((order, kind) => order || charges[kind][a]! - charges[kind][b]!, 0);
    const order = new Uint32Array(at.length).map((_, row) => row);
    order.sort((a, b) => at[a]! - at[b]! || ms[a]! - ms[b]! || byCharge(a, b));
    return { order, at, ms, agent: this.#agent.values(), agents: [...this.#agents.keys()], charges };
  }
}

/** The most that requests begun within any one window were charged, and when that window ended. */
export function peakOf({ order, at, charges }: Uses, kind: LimitKind, windowMs: number): Peak {
  const amounts = charges[kind];
  const peak = { amount: 0, at: at[order[0]!]! };
  let total = 0;
  let oldest = 0;
  for (let index = 0; index < order.length; index++) {
    const row = order[index]!;
    total += amounts[row]!;
    while (oldest < index && at[order[oldest]!]! <= at[row]! - windowMs) total -= amounts[order[oldest++]!]!;
    if (total > peak.amount) {
      peak.amount = total;
      peak.at = at[row]!;
    }
  }
  return peak;
}

/** The agent that was charged the most in the window that ends at `end`. */
export function topAgentOf({ at, agent, agents, charges }: Uses, kind: LimitKind, windowMs: number, end: number) {
  const totals = agents.map((name) => ({ name, amount: 0 }));
  const amounts = charges[kind];
  for (let row = 0; row < at.length; row++) {
    if (at[row]! <= end && at[row]! > end - windowMs) totals[agent[row]!]!.amount += amounts[row]!;
  }
  return totals.sort((a, b) => b.amount - a.amount || byText(a.name, b.name))[0]!;
}

export function peakConcurrency({ order, at, ms }: Uses): number {
  const ends = at.map((start, row) => start + ms[row]!).sort();
  let peak = 1;
  let ended = 0;
  for (let index = 0; index < order.length; index++) {
    while (ends[ended]! <= at[order[index]!]!) ended++;
    peak = Math.max(peak, index + 1 - ended);
  }
  return peak;
}
