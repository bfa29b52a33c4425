export interface Clock {
  now(): number;
  /** Runs `task` once, after `delayMs`, and gives a function that cancels it. Nobody waits for a `background` task. */
  after(delayMs: number, task: () => void, background?: boolean): () => void;
}

interface Timer {
  at: number;
  task: (() => void) | undefined;
}

/** A clock that moves only when told to, for replaying a log and for tests. */
export class ManualClock implements Clock {
  #now: number;
  /** The latest first, so that the next one is popped. */
  readonly #timers: Timer[] = [];

  constructor(start = 0) {
    this.#now = start;
  }

  now(): number {
    return this.#now;
  }

  after(delayMs: number, task: () => void): () => void {
    const timer: Timer = { at: this.#now + Math.max(0, delayMs), task };
    this.#timers.splice(this.#timers.findLastIndex((other) => other.at > timer.at) + 1, 0, timer);
    return () => (timer.task = undefined);
  }

  /** Moves to `time`, running each timer at its moment. */
  advanceTo(time: number): void {
    this.#runUntil(time);
    this.#now = Math.max(this.#now, time);
  }

  /** Runs timers until none is left, and stops at the last. */
  runAll(): void {
    this.#runUntil(Infinity);
  }

  #runUntil(time: number): void {
    for (let next = this.#timers.at(-1); next && next.at <= time; next = this.#timers.at(-1)) {
      this.#timers.pop();
      if (!next.task) continue;
      this.#now = next.at;
      next.task();
    }
  }
}
