/** The value under a key, made on first use. */
export function entry<Key, Value>(map: Map<Key, Value>, key: Key, make: () => Value): Value {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}

/** As `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) entry(groups, keyOf(item), () => []).push(item);
  return groups;
}

export function sum<Item>(items: Iterable<Item>, amountOf: (item: Item) => number): number {
  let total = 0;
  for (const item of items) total += amountOf(item);
  return total;
}

/** Orders text the same in every locale. Ties are broken by it, so that the order of a log's lines never shows. */
export function byText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** The nearest-rank percentile of values in rising order. */
export function percentile(sorted: ArrayLike<number>, share: number): number | undefined {
  return sorted[Math.ceil(sorted.length * share) - 1];
}

/** A growing list of numbers, kept outside the garbage collector's heap. */
export class Column<Values extends Float64Array | Float32Array | Uint16Array> {
  length = 0;
  #values: Values;
  readonly #Type: new (length: number) => Values;

  constructor(Type: new (length: number) => Values) {
    this.#Type = Type;
    this.#values = new Type(4);
  }

  push(value: number): void {
    if (this.length === this.#values.length) {
      const larger = new this.#Type(this.length * 2);
      larger.set(this.#values);
      this.#values = larger;
    }
    this.#values[this.length++] = value;
  }

  values(): Values {
    return this.#values.subarray(0, this.length) as Values;
  }
}
