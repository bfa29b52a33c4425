/** Stages that begin together, with no await between them. */
interface Batch {
  /** None was under way at its start, so that start did not hang on which stage finished first. */
  orderly: boolean;
}

/**
 * Numbers the stages of one body that share a name and have no key. A number finds the same work again only if stages
 * begin in the same order every time: one after another, or all at once.
 */
export class Numbering {
  readonly #names = new Map<string, { count: number; batch: Batch; failed: boolean }>();
  #batch: Batch | undefined;
  #underWay = 0;

  /** Every stage calls this and `ended`, with or without a key. */
  began(): void {
    if (!this.#batch) {
      this.#batch = { orderly: this.#underWay === 0 };
      queueMicrotask(() => (this.#batch = undefined));
    }
    this.#underWay++;
  }

  ended(): void {
    this.#underWay--;
  }

  /**
   * The number of the stage that has just begun, or nothing if it would depend on timing. After a failure, the next
   * stage of that name may be a retry, which would not recur, so later numbers are not `certain`.
   */
  next(name: string): { number: number; certain: boolean } | undefined {
    const batch = this.#batch as Batch;
    const earlier = this.#names.get(name) ?? { count: 0, batch, failed: false };
    if (earlier.count > 0 && !(earlier.batch.orderly && batch.orderly)) return undefined;
    this.#names.set(name, { ...earlier, count: earlier.count + 1, batch });
    return { number: earlier.count, certain: !earlier.failed };
  }

  failed(name: string): void {
    const earlier = this.#names.get(name);
    if (earlier) earlier.failed = true;
  }
}
