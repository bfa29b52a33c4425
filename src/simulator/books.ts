import type { Matcher } from './match.js';
import type { SimulatedRequest } from './types.js';

const MAX_KEPT_CHARACTERS = 64 * 2 ** 20;

export interface Totals {
  requests: number;
  /** Responses by HTTP status. */
  statuses: Record<number, number>;
  /** Of the answers that were sent whole. */
  inputTokens: number;
  outputTokens: number;
  /** What the requests took from the token limit, as their provider charges. */
  chargedTokens: number;
  /** Requests that have not ended. */
  open: number;
  peakOpen: number;
}

const emptyTotals = (): Totals => ({
  requests: 0,
  statuses: {},
  inputTokens: 0,
  outputTokens: 0,
  chargedTokens: 0,
  open: 0,
  peakOpen: 0,
});

/** The latest requests, and totals of all of them. */
export class Books {
  readonly requests: SimulatedRequest[] = [];
  readonly #keep: number;
  readonly #all = emptyTotals();
  readonly #byModel = new Map<string, Totals>();
  readonly #watchers = new Set<(request: SimulatedRequest) => void>();
  #keptCharacters = 0;

  constructor(keep: number) {
    this.#keep = keep;
  }

  #totalsOf({ model }: SimulatedRequest): Totals[] {
    const ofModel = this.#byModel.get(model) ?? emptyTotals();
    this.#byModel.set(model, ofModel);
    return [this.#all, ofModel];
  }

  arrived(request: SimulatedRequest): void {
    for (const totals of this.#totalsOf(request)) {
      totals.requests++;
      totals.peakOpen = Math.max(totals.peakOpen, ++totals.open);
    }
    this.requests.push(request);
    this.#keptCharacters += request.rawBody.length;
    while (
      this.requests.length > this.#keep ||
      (this.#keptCharacters > MAX_KEPT_CHARACTERS && this.requests.length > 1)
    ) {
      this.#keptCharacters -= this.requests.shift()?.rawBody.length ?? 0;
    }
    for (const watcher of this.#watchers) watcher(request);
  }

  answered(request: SimulatedRequest, status: number): void {
    request.status = status;
    for (const { statuses } of this.#totalsOf(request)) statuses[status] = (statuses[status] ?? 0) + 1;
  }

  ended(request: SimulatedRequest, chargedTokens: number, now: number): void {
    request.endedAt = now;
    for (const totals of this.#totalsOf(request)) {
      totals.open--;
      totals.inputTokens += request.usage?.input ?? 0;
      totals.outputTokens += request.usage?.output ?? 0;
      totals.chargedTokens += chargedTokens;
    }
  }

  totals(model?: string): Totals {
    return structuredClone(model === undefined ? this.#all : (this.#byModel.get(model) ?? emptyTotals()));
  }

  totalsByModel(): Record<string, Totals> {
    return structuredClone(Object.fromEntries(this.#byModel));
  }

  /** Resolves with the request that makes `count`, among those kept and those to come. */
  waitFor(matches: Matcher, count: number): Promise<SimulatedRequest> {
    return new Promise((resolve) => {
      let seen = 0;
      const watcher = (request: SimulatedRequest) => {
        if (!matches(request) || ++seen !== count) return;
        this.#watchers.delete(watcher);
        resolve(request);
      };
      this.#watchers.add(watcher);
      this.requests.forEach(watcher);
    });
  }
}
