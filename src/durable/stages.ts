import type { ScopeOptions } from '../events/runtime.js';
import { clearTimeout, setImmediate, setTimeout } from '../platform/clock.js';
import { hosts, type CheckpointOptions, type StageHost } from '../store/stage-hosts.js';
import { decode, encode } from '../store/values.js';
import { Evidence, type Flaw } from '../tracking/evidence.js';
import { flawBehind, isTransient } from '../tracking/flaw-behind.js';
import { inScope } from './durable.js';
import { IncompleteRunError } from './errors.js';
import type { Lease } from './lease.js';
import { Numbering } from './numbering.js';
import { labelOf, type StagePath } from './stage-path.js';

interface Stage {
  name: string;
  scope: ScopeOptions;
  path: StagePath;
  key: string;
  work: () => unknown;
}

type Verdict = { value: unknown } | { error: unknown; flaw: Flaw | undefined };

/** The stages of one attempt at a run. */
export class Stages {
  readonly #lease: Lease;
  readonly #stored: Map<string, string>;
  readonly #underWay = new Map<string, Promise<string>>();
  /** The innermost stage that each error came out of. */
  readonly thrownIn = new Map<unknown, string>();
  /** A fault of the store or in the use of `checkpoint`. It fails the run even if the app catches it. */
  #fatal: { error: unknown } | undefined;
  #state: 'open' | 'failed' | 'done' = 'open';

  constructor(lease: Lease, stored: Map<string, string>) {
    this.#lease = lease;
    this.#stored = stored;
  }

  /** Runs the body of the run or of a stage, and judges what came of it. */
  async runBody(path: StagePath, work: () => unknown): Promise<Verdict> {
    const evidence = new Evidence(path.length === 0);
    let value: unknown;
    try {
      value = await evidence.run(() => hosts.run(this.#host(path), work));
      if (this.#fatal) throw this.#fatal.error;
    } catch (error) {
      const thrown = flawBehind(error);
      // An error of the app's own, such as one from parsing half an answer, may have a failed call behind it.
      const unseen = evidence.close().find(isTransient);
      return { error, flaw: thrown ?? unseen };
    }
    const flaw = evidence.close().find(isTransient);
    if (!flaw) return { value };
    const error = new IncompleteRunError(
      path.length ? `The stage ${labelOf(path)}` : 'The run',
      flaw,
      flaw.stage?.error,
    );
    return { error, flaw };
  }

  /** Work that outlives a finished run goes on, with nothing stored. */
  done(): void {
    this.#state = 'done';
  }

  /** Starts no more stages, and gives those under way some time to store what they have spent quota on. */
  async failed(patienceMs: number): Promise<void> {
    this.#state = 'failed';
    let timer: NodeJS.Timeout | undefined;
    const impatient = new Promise((resolve) => (timer = setTimeout(resolve, patienceMs)));
    await Promise.race([Promise.allSettled(this.#underWay.values()), impatient]);
    clearTimeout(timer);
  }

  /** `around` are the numberings that this host is an aside of. Its stages can still upset their order. */
  #host(outer: StagePath, around: Numbering[] = []): StageHost {
    const numbering = new Numbering();
    const numberings = [...around, numbering];
    const stage = async (name: string, { key, ...scope }: CheckpointOptions, work: () => unknown) => {
      if (this.#state === 'done') return inScope('step', name, scope, work);
      for (const each of numberings) each.began();
      const place: StagePath | undefined = key === undefined ? numbering.next(name) : [[name, key]];
      try {
        if (!place) throw this.#doom(new TypeError(needsKey(name)));
        const path = [...outer, ...place];
        return decode(await this.#resultOf({ name, scope, path, key: JSON.stringify(path), work }));
      } catch (error) {
        if (place && key === undefined) numbering.failed(place, error);
        throw error;
      } finally {
        // Each stage ends in a turn of its own, stored or not, so that `numbering` judges every attempt alike.
        await new Promise((resolve) => setImmediate(resolve));
        for (const each of numberings) each.ended();
      }
    };
    const asides = new Map<string, StageHost>();
    const aside = (key: string): StageHost => ({
      // Most cached functions have no stages, so nothing is kept for one until it begins a stage.
      stage: (...args) => hostAside(key).stage(...args),
      aside: (inner) => aside(`${key} ${inner}`),
    });
    const hostAside = (key: string) => {
      if (!asides.has(key)) asides.set(key, this.#host([...outer, ['', key]], numberings));
      return asides.get(key) as StageHost;
    };
    return { stage: stage as StageHost['stage'], aside };
  }

  async #resultOf(stage: Stage): Promise<string> {
    const { key } = stage;
    const known = this.#stored.get(key) ?? this.#underWay.get(key);
    if (known !== undefined) return known;

    if (this.#fatal) throw this.#fatal.error;
    if (this.#state === 'failed') throw new Error(`The stage ${stage.name} did not start, since its run has failed.`);
    // A new stage might build on the gap that a failed one left, and would then be stored with it for good.
    const evidence = Evidence.current();
    evidence?.mend(this.#lease.token + key);
    const gap = evidence?.noted().find((flaw) => flaw.stage)?.stage;
    if (gap) throw gap.error;

    const result = this.#runStage(stage).finally(() => this.#underWay.delete(key));
    this.#underWay.set(key, result);
    return result;
  }

  async #runStage({ name, scope, path, key, work }: Stage): Promise<string> {
    const label = labelOf(path);
    await this.#essential(label, () => this.#lease.beginStage(label));
    const value = await inScope('step', name, scope, async () => {
      const verdict = await this.runBody(path, work);
      if ('value' in verdict) return verdict.value;
      const { error, flaw } = verdict;
      if (!this.thrownIn.has(error)) this.thrownIn.set(error, flaw?.stage?.label ?? label);
      if (flaw && isTransient(flaw)) {
        const subject = this.#lease.token + key;
        Evidence.current()?.note({ reason: flaw.reason, failure: flaw.failure, subject, stage: { label, error } });
      }
      throw error;
    });
    const text = await this.#essential(label, async () => encode(value, `the result of the stage ${label}`));
    if (this.#state !== 'done') {
      await this.#essential(label, () => this.#lease.saveStage(key, text));
      this.#stored.set(key, text);
    }
    return text;
  }

  async #essential<T>(label: string, work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      this.thrownIn.set(error, label);
      throw this.#doom(error);
    }
  }

  #doom(error: unknown): unknown {
    this.#fatal ??= { error };
    return error;
  }
}

function needsKey(name: string): string {
  return (
    `The checkpoint ${name} is used more than once, in an order that depends on timing, so a resumed run could not ` +
    `tell its results apart. Give each a key, as in checkpoint('${name}', { key: item.id }, fn).`
  );
}
