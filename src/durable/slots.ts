/** Bounds the tasks under way, for one caller that starts them. */
export class Slots {
  readonly #size: number;
  #underWay = 0;
  #failure: { error: unknown } | undefined;
  #onEnd: (() => void) | undefined;

  constructor(size: number) {
    this.#size = size;
  }

  start(task: () => Promise<void>): void {
    this.#underWay++;
    void task()
      .catch((error: unknown) => (this.#failure ??= { error }))
      .finally(() => (this.#underWay--, this.#onEnd?.()));
  }

  vacancy(): Promise<void> {
    return this.#fewerThan(this.#size);
  }

  emptied(): Promise<void> {
    return this.#fewerThan(1);
  }

  /** Throws the first error of a task since the last time. */
  rethrow(): void {
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure) throw failure.error;
  }

  async #fewerThan(count: number): Promise<void> {
    while (this.#underWay >= count) await new Promise<void>((resolve) => (this.#onEnd = resolve));
  }
}
