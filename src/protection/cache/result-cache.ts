import type { CacheEvent } from '../../events/events.js';
import { activeRuntime } from '../../events/runtime.js';
import { now } from '../../platform/clock.js';
import { reportOnce } from '../../platform/terminal.js';
import { checkName } from '../../store/arguments.js';
import { runAside } from '../../store/stage-hosts.js';
import { decode, encode, fingerprint } from '../../store/values.js';
import { Evidence, type Flaw } from '../../tracking/evidence.js';
import { flawBehind, isLimitFlaw } from '../../tracking/flaw-behind.js';
import { isAbort } from '../../tracking/thrown.js';
import type { CachePolicy } from '../cached.js';
import { tryStore } from './optional-store.js';
import { encodeEmbedding, toEmbedding, VectorIndex, type Embedding } from './vector-index.js';

/** What came of one lookup, for its caller and for the equal calls that waited on it. */
type Answer<Value> = { flaws: Flaw[] } & ({ value: Value; text: string | undefined } | { error: unknown });

interface Found {
  fresh?: { text: string; result: 'hit' | 'semantic_hit' };
  stale?: string;
  embedding?: Embedding;
}

export class ResultCache<Args extends unknown[], Result> {
  readonly #name: string;
  readonly #work: (...args: Args) => Result;
  readonly #policy: CachePolicy<Args>;
  readonly #index: VectorIndex;
  readonly #underWay = new Map<string, Promise<Answer<Awaited<Result>>>>();

  constructor(name: string, work: (...args: Args) => Result, policy: CachePolicy<Args>) {
    this.#name = name;
    this.#work = work;
    this.#policy = policy;
    this.#index = new VectorIndex(name, policy.maxEntries);
  }

  async call(args: Args): Promise<Awaited<Result>> {
    const partition = this.#partitionOf(args);
    const key = this.#keyOf(partition, args);
    const subject = this.#subjectOf(key);
    Evidence.current()?.mend(subject);

    for (let other; (other = this.#underWay.get(key));) {
      // A function that tries again by calling itself would wait for its own result.
      if (Evidence.current()?.isWithin(subject))
        return unwrap<Awaited<Result>>(await this.#answer(key, partition, args));
      const shared = await other;
      // One caller's abort is not another's, and a stream cannot be read twice.
      if ('error' in shared && isAbort(shared.error)) continue;
      if ('value' in shared && shared.text === undefined)
        return unwrap<Awaited<Result>>(await this.#answer(key, partition, args));
      this.#record('shared');
      for (const { reason, failure } of shared.flaws) Evidence.current()?.note({ reason, failure, subject });
      if ('error' in shared) throw shared.error;
      return decode<Awaited<Result>>(shared.text as string);
    }
    const answer = this.#answer(key, partition, args).finally(() => this.#underWay.delete(key));
    this.#underWay.set(key, answer);
    return unwrap<Awaited<Result>>(await answer);
  }

  #subjectOf(key: string): string {
    return `${this.#name} ${key}`;
  }

  async #answer(key: string, partition: string | undefined, args: Args): Promise<Answer<Awaited<Result>>> {
    const { fresh, stale, embedding } = await this.#find(key, partition, args);
    if (fresh) {
      this.#record(fresh.result);
      return { value: decode(fresh.text), text: fresh.text, flaws: [] };
    }

    // If the caller has changed an argument during the lookup, the work answers another question, perhaps another tenant's.
    const asked = this.#keyOf(this.#partitionOf(args), args);
    const evidence = new Evidence(false, this.#subjectOf(key));
    let value: Awaited<Result>;
    try {
      value = await evidence.run(() => runAside(this.#subjectOf(asked), () => this.#work(...args)));
    } catch (error) {
      const servesStale = isLimitFlaw(flawBehind(error)) && stale !== undefined;
      const flaws = evidence.close();
      this.#record(servesStale ? 'stale_hit' : 'miss');
      if (!servesStale) return { error, flaws };
      evidence.forgive(flaws);
      Evidence.current()?.note({ reason: 'lesser' });
      return { value: decode(stale), text: stale, flaws: [{ reason: 'lesser' }] };
    }

    this.#record('miss');
    const flaws = evidence.close();
    const text = asked === key ? this.#encode(value) : undefined;
    if (text !== undefined && flaws.length === 0) await this.#keep(key, text, embedding);
    return { value, text, flaws };
  }

  async #find(key: string, partition: string | undefined, args: Args): Promise<Found> {
    const found: Found = {};
    /** Says whether the store answered. */
    const consider = async (candidate: string, result: 'hit' | 'semantic_hit') => {
      const { ttlMs, staleMs } = this.#policy;
      const entry = await tryStore(async (store) => (await store.get(this.#name, candidate)) ?? null);
      if (entry === null) this.#index.forget(candidate);
      else if (entry && entry.ageMs < ttlMs) found.fresh = { text: entry.value, result };
      else if (entry && entry.ageMs < ttlMs + staleMs) found.stale ??= entry.value;
      return entry !== undefined;
    };

    const storeWorks = await consider(key, 'hit');
    if (found.fresh || !storeWorks) return found;
    found.embedding = await runAside(`${this.#name} ${key} embed`, () => this.#embed(partition, args));
    if (!found.embedding) return found;
    await tryStore((store) => this.#index.update(store));
    for (const near of this.#index.near(found.embedding, this.#policy.threshold as number)) {
      if (!(await consider(near, 'semantic_hit')) || found.fresh) break;
    }
    return found;
  }

  async #embed(partition: string | undefined, args: Args): Promise<Embedding | undefined> {
    const { embed, key } = this.#policy;
    if (!embed) return undefined;
    const evidence = new Evidence();
    try {
      return toEmbedding(this.#hash(partition, key ? [] : args.slice(1)), await evidence.run(() => embed(...args)));
    } catch {
      reportOnce(
        `embed ${this.#name}`,
        `embed of the cache ${this.#name} threw or gave no list of numbers. Such calls match exactly or not at all.`,
      );
      return undefined;
    } finally {
      evidence.forgive(evidence.close());
    }
  }

  async #keep(key: string, value: string, embedding: Embedding | undefined): Promise<void> {
    const { ttlMs, staleMs, maxEntries, maxBytes } = this.#policy;
    const entry = { key, value, embedding: embedding && encodeEmbedding(embedding) };
    // It would push out every other entry, and then itself.
    if (Buffer.byteLength(value) + (entry.embedding?.length ?? 0) > maxBytes || ttlMs + staleMs === 0) return;
    await tryStore((store) => store.put(this.#name, entry, { keepMs: ttlMs + staleMs, maxEntries, maxBytes }));
  }

  #encode(value: unknown): string | undefined {
    try {
      return encode(value, 'the result');
    } catch {
      reportOnce(
        `unstorable ${this.#name}`,
        `a result of ${this.#name} was not cached: it holds a class instance, a function or a stream, or is too large. ` +
          'Return plain data.',
      );
      return undefined;
    }
  }

  #partitionOf(args: Args): string | undefined {
    const { partition } = this.#policy;
    if (partition === undefined) return undefined;
    return checkName(
      `The partition of ${this.#name}`,
      typeof partition === 'function' ? partition(...args) : partition,
    );
  }

  #keyOf(partition: string | undefined, args: Args): string {
    if (!this.#policy.key) return this.#hash(partition, args);
    const key = this.#policy.key(...args);
    if (key === undefined)
      throw new TypeError(`The key of ${this.#name} is undefined, which would make all calls equal.`);
    return this.#hash(partition, [key]);
  }

  #hash(partition: string | undefined, parts: unknown[]): string {
    return fingerprint({ partition, arguments: parts }, `a key for ${this.#name} (the key option can leave that out)`);
  }

  #record(result: CacheEvent['result']): void {
    const runtime = activeRuntime();
    runtime?.emit({ type: 'cache', at: now(), place: runtime.place(), name: this.#name, result });
  }
}

function unwrap<Value>(answer: Answer<Value>): Value {
  if ('error' in answer) throw answer.error;
  return answer.value;
}
