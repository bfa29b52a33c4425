import { setImmediate as nextTurn } from 'node:timers/promises';
import { PAGE_SIZE, type CacheStore, type Sequence } from '../../store/store.js';

/** A unit vector, and the group of entries that it may be compared with. */
export interface Embedding {
  group: string;
  vector: Float32Array;
}

const MAX_DIMENSIONS = 65_536;

export function toEmbedding(group: string, values: ArrayLike<number>): Embedding {
  const vector = Float32Array.from(values.length <= MAX_DIMENSIONS ? values : []);
  const length = Math.sqrt(vector.reduce((sum, value) => sum + value * value, 0));
  if (!(length > 0 && length < Infinity)) throw new TypeError('Not a vector.');
  // A model with other dimensions has a space of its own.
  return { group: `${group}.${vector.length}`, vector: vector.map((value) => value / length) };
}

export function encodeEmbedding({ group, vector }: Embedding): string {
  return `${group} ${Buffer.from(vector.buffer).toString('base64')}`;
}

function decodeEmbedding(text: string): Embedding {
  const [group = '', base64 = ''] = text.split(' ');
  return { group, vector: new Float32Array(new Uint8Array(Buffer.from(base64, 'base64')).buffer) };
}

/** The square of the distance, or anything over `bound` as soon as it is sure to pass that. */
function squaredDistance(a: Float32Array, b: Float32Array, bound: number): number {
  let sum = 0;
  for (let i = 0; i < a.length && sum <= bound; i++) {
    const difference = (a[i] as number) - (b[i] as number);
    sum += difference * difference;
  }
  return sum;
}

// Rounding would otherwise keep equal vectors from meeting a threshold of 1.
const ROUNDING = 1e-6;

/** This process's copy of one cache's embeddings. It may name entries that the store has since let go. */
export class VectorIndex {
  readonly #name: string;
  readonly #maxEntries: number;
  readonly #groups = new Map<string, Map<string, Float32Array>>();
  /** The group of each key, oldest first. */
  readonly #groupOf = new Map<string, string>();
  #seen: Sequence = 0;
  #updating: Promise<void> | undefined;

  constructor(name: string, maxEntries: number) {
    this.#name = name;
    this.#maxEntries = maxEntries;
  }

  /** Fetches what any process has stored since the last time. */
  update(store: CacheStore): Promise<void> {
    return (this.#updating ??= this.#fetch(store).finally(() => (this.#updating = undefined)));
  }

  /** The keys that are similar enough, the most similar first. */
  near({ group, vector }: Embedding, threshold: number): string[] {
    // Between unit vectors this is the same test as the cosine's, and most fail it within their first dimensions.
    const bound = 2 * (1 - threshold + ROUNDING);
    const matches: { key: string; distance: number }[] = [];
    this.#groups.get(group)?.forEach((other, key) => {
      const distance = squaredDistance(vector, other, bound);
      if (distance <= bound) matches.push({ key, distance });
    });
    return matches.sort((a, b) => a.distance - b.distance).map(({ key }) => key);
  }

  forget(key: string): void {
    const group = this.#groupOf.get(key);
    if (group === undefined) return;
    this.#groupOf.delete(key);
    const members = this.#groups.get(group);
    members?.delete(key);
    if (members?.size === 0) this.#groups.delete(group);
  }

  async #fetch(store: CacheStore): Promise<void> {
    for (;;) {
      const page = await store.embeddings(this.#name, this.#seen);
      for (const { key, sequence, embedding } of page) {
        this.#seen = sequence;
        this.forget(key);
        if (embedding) this.#add(key, decodeEmbedding(embedding));
      }
      if (page.length < PAGE_SIZE) return;
      // SQLite answers at once, so a long cache would otherwise be read in one turn of the event loop.
      await nextTurn();
    }
  }

  #add(key: string, { group, vector }: Embedding): void {
    this.#groups.set(group, (this.#groups.get(group) ?? new Map<string, Float32Array>()).set(key, vector));
    this.#groupOf.set(key, group);
    if (this.#groupOf.size > this.#maxEntries) this.forget(this.#groupOf.keys().next().value as string);
  }
}
