import { fingerprint } from '../store/values.js';
import { statusOf } from '../tracking/thrown.js';
import { messageOf } from './failed-attempt.js';
import type { Segment, StagePath } from './stage-path.js';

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
  readonly #names = new Map<string, { count: number; batch: Batch; failuresBefore: number }>();
  #batch: Batch | undefined;
  #underWay = 0;
  #failures = 0;
  /** Stands for the failures so far, in whatever order they came. */
  #history = 0n;
  /**
   * A stage has failed in a loop, or been tried again. The app may have repeated or skipped stages for that, so from
   * here on a number means the same work only to an attempt with the same failures.
   */
  #shifted = false;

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

  /** The end of the path of the stage that has just begun, or nothing if its number would depend on timing. */
  next(name: string): StagePath | undefined {
    const batch = this.#batch as Batch;
    const earlier = this.#names.get(name) ?? { count: 0, batch, failuresBefore: this.#failures };
    if (earlier.count > 0 && !(earlier.batch.orderly && batch.orderly)) return undefined;
    this.#names.set(name, { ...earlier, count: earlier.count + 1, batch });
    this.#shifted ||= earlier.failuresBefore < this.#failures;
    const own: Segment = [name, earlier.count];
    return this.#shifted ? [['', `after ${this.#history.toString(36)}`], own] : [own];
  }

  /** `place` is what `next` gave. */
  failed(place: StagePath, error: unknown): void {
    const own = place.at(-1) as Segment;
    // The app may retry one error and skip another. A provider's message can differ each time.
    const digest = fingerprint([own, statusOf(error) ?? messageOf(error)], 'a failure');
    this.#history ^= Buffer.from(digest, 'base64url').readBigUInt64BE();
    this.#failures++;
    this.#shifted ||= own[1] !== 0;
  }
}
