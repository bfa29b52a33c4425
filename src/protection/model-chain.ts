import type { Failure } from '../events/outcomes.js';
import { currentSettings } from '../settings/current.js';
import type { ModelRequest } from './model-request.js';

export type Outlook = Failure & { retryAfterMs: number };

export function fallbacksOf(model: string): string[] {
  const { fallbacks } = currentSettings();
  return Object.hasOwn(fallbacks, model) ? fallbacks[model]!.filter((other) => other !== model) : [];
}

/** The models that a call may go to, best first. */
export class ModelChain {
  #requests: ModelRequest[];
  /** Fallbacks whose requests have not been made yet. */
  #unmade: string[];
  readonly #asked: ModelRequest;
  /** Those that have already kept the call waiting for as long as a fallback allows. */
  readonly #slow = new Set<ModelRequest>();
  readonly #fits: (request: ModelRequest) => boolean;

  /** A fallback is passed over unless the prompt `fits` its pool. */
  constructor(request: ModelRequest, fits: (request: ModelRequest) => boolean) {
    this.#fits = fits;
    this.#asked = request;
    this.#requests = [request];
    this.#unmade = request.signed ? [] : fallbacksOf(request.facts.model);
  }

  /** Gives up a model for good, if there is another. */
  drop(request: ModelRequest): boolean {
    const others = [...this.#all()].filter((other) => other !== request);
    if (others.length > 0) this.#requests = others;
    return others.length > 0;
  }

  markSlow(request: ModelRequest): void {
    this.#slow.add(request);
  }

  /**
   * The first model that looks free within the bound, or else the one that will be free soonest. It is `provisional`
   * if there is a later one to move to, should the wait pass the bound after all.
   */
  choose(
    outlookOf: (request: ModelRequest) => Outlook,
    boundMs: number,
  ): { request: ModelRequest; provisional: boolean } {
    if (this.#requests.length + this.#unmade.length === 1) return { request: this.#requests[0]!, provisional: false };
    let best = { request: this.#requests[0]!, waitMs: Infinity };
    for (const request of this.#all()) {
      const outlook = outlookOf(request);
      const waitMs = outlook.class === 'quota_exhausted' ? Infinity : outlook.retryAfterMs;
      if (waitMs <= boundMs && !this.#slow.has(request)) {
        return { request, provisional: this.#unmade.length > 0 || request !== this.#requests.at(-1) };
      }
      if (waitMs < best.waitMs) best = { request, waitMs };
    }
    return { request: best.request, provisional: false };
  }

  *#all(): Generator<ModelRequest> {
    for (const request of this.#requests) if (request === this.#asked || this.#fits(request)) yield request;
    for (let model = this.#unmade.shift(); model !== undefined; model = this.#unmade.shift()) {
      const request = this.#asked.withModel(model);
      if (!request) continue;
      this.#requests.push(request);
      if (this.#fits(request)) yield request;
    }
  }
}
