/** A cache that forgets its oldest entry when full. A hit costs one lookup, with no bookkeeping. */
export class BoundedMap<Key, Value> extends Map<Key, Value> {
  readonly #capacity: number;

  constructor(capacity: number) {
    super();
    this.#capacity = capacity;
  }

  override set(key: Key, value: Value): this {
    if (this.size >= this.#capacity && !this.has(key)) this.delete(this.keys().next().value as Key);
    return super.set(key, value);
  }
}
