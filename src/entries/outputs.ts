import type { Output, WatchEvent } from '../events/events.js';
import { reportBug } from '../platform/terminal.js';

/** The outputs of a thread. One that throws costs neither the app nor the others anything. */
export class Outputs {
  readonly #byName = new Map<string, Output>();
  /** The one that shares the app's OpenTelemetry context, if any does. */
  activator: Output | undefined;

  set(name: string, output: Output | undefined): void {
    if (output) this.#byName.set(name, output);
    else this.#byName.delete(name);
    this.activator = [...this.#byName.values()].find((each) => each.activate);
  }

  has(name: string): boolean {
    return this.#byName.has(name);
  }

  get(name: string): Output | undefined {
    return this.#byName.get(name);
  }

  write(event: WatchEvent): void {
    for (const output of this.#byName.values()) {
      try {
        output.write(event);
      } catch (error) {
        reportBug('an output', error);
      }
    }
  }

  tell(what: 'prepare' | 'close'): void {
    for (const output of this.#byName.values()) {
      try {
        output[what]?.();
      } catch (error) {
        reportBug('an output', error);
      }
    }
  }

  async flush(): Promise<void> {
    await Promise.allSettled([...this.#byName.values()].map(async (output) => output.flush?.()));
  }
}
