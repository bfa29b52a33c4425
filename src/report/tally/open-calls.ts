import { byText, entry } from '../collections.js';
import type { Envelope, OpenCalls, OpenCallsRecord } from '../log/records.js';

/** The calls that each thread had in flight when it was last heard of. */
export class OpenCallTally {
  readonly #latest = new Map<string, Envelope & OpenCallsRecord>();

  add(line: Envelope & OpenCallsRecord): void {
    const key = `${line.writer} ${line.thread}`;
    if (line.seq > (this.#latest.get(key)?.seq ?? 0)) this.#latest.set(key, line);
  }

  /** The most first. */
  reports(): OpenCalls[] {
    const totals = new Map<string, OpenCalls>();
    for (const { pool, model, agent, count } of [...this.#latest.values()].flatMap(({ calls }) => calls)) {
      entry(totals, `${pool}\n${model}\n${agent}`, () => ({ pool, model, agent, count: 0 })).count += count;
    }
    return [...totals]
      .sort(([keyA, a], [keyB, b]) => b.count - a.count || byText(keyA, keyB))
      .map(([, calls]) => calls);
  }
}
