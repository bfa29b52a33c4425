import { isLimit } from '../events/outcomes.js';
import { type AnsweredRequest, isRedoneBy, type Trouble } from './troubles.js';

const MAX_DOUBTS = 1000;
const MAX_MODELS = 100;

/**
 * The troubles under a probe, which decides whether a result may be stored. It is stricter than a scope's blame: in a
 * loop, the next item's answer does not make up for the one that a limit took. The same request does, made again, and
 * so does a later answer from another model, which is how an app falls back by hand.
 */
export class Doubts {
  #all: Trouble[] = [];
  readonly #lastAnswerBegan = new Map<string, number>();

  add(trouble: Trouble): void {
    if (this.#all.push(trouble) > MAX_DOUBTS) this.#all.shift();
  }

  answered(request: AnsweredRequest): void {
    const { model, startedAt } = request;
    const earlier = this.#lastAnswerBegan.get(model);
    if (earlier !== undefined || this.#lastAnswerBegan.size < MAX_MODELS)
      this.#lastAnswerBegan.set(model, Math.max(earlier ?? 0, startedAt));
    if (this.#all.length > 0) this.#all = this.#all.filter((trouble) => !isRedoneBy(trouble, request));
  }

  standing(): Trouble[] {
    return this.#all.filter((trouble) => !trouble.forgiven && !this.#isMadeUpFor(trouble));
  }

  #isMadeUpFor({ call, blamedForSwallowing }: Trouble): boolean {
    if (blamedForSwallowing || call.outcome === 'truncated') return false;
    const needsAnotherModel = isLimit(call.outcome) || !!call.limited;
    return [...this.#lastAnswerBegan].some(
      ([model, began]) => began >= call.endedAt && !(needsAnotherModel && model === call.call.model),
    );
  }
}
