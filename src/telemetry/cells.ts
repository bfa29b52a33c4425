/** Values in the order that they were put in. One that is not a number has its place in `json` as its cell. */
export interface Batch {
  cells: Float64Array<ArrayBuffer>;
  json: string;
}

type Copy<Value> = (cells: Cells, value: Value) => Value;

/** A writer keeps each value and gives it back. A reader ignores it, and gives back the next that was kept. */
export interface Cells {
  number<Value extends number | undefined>(value: Value): Value;
  text<Value extends string | undefined>(value: Value): Value;
  json<Value>(value: Value): Value;
  object<Value extends object | undefined>(value: Value, copy: Copy<NonNullable<Value>>): Value;
  list<List extends unknown[] | undefined>(list: List, copy: Copy<NonNullable<List>[number]>): List;
}

const ABSENT = NaN;
const FIRST_CAPACITY = 1024;
/** What a reader copies from. */
export const BLANK = {} as never;

export class CellWriter implements Cells {
  readonly #values: unknown[] = [];
  readonly #places = new Map<string, number>();
  #cells = new Float64Array(FIRST_CAPACITY);
  #size = 0;

  number<Value extends number | undefined>(value: Value): Value {
    if (this.#size === this.#cells.length) this.#grow();
    this.#cells[this.#size++] = value ?? ABSENT;
    return value;
  }

  text<Value extends string | undefined>(value: Value): Value {
    this.number(value === undefined ? undefined : (this.#places.get(value) ?? this.#addText(value)));
    return value;
  }

  json<Value>(value: Value): Value {
    this.number(value === undefined ? undefined : this.#values.push(value) - 1);
    return value;
  }

  object<Value extends object | undefined>(value: Value, copy: Copy<NonNullable<Value>>): Value {
    this.number(value && 1);
    if (value) copy(this, value);
    return value;
  }

  list<List extends unknown[] | undefined>(list: List, copy: Copy<NonNullable<List>[number]>): List {
    this.number(list?.length);
    if (list) for (const value of list) copy(this, value);
    return list;
  }

  take(): Batch {
    const cells = this.#cells.slice(0, this.#size);
    this.#size = 0;
    this.#places.clear();
    return { cells, json: JSON.stringify(this.#values.splice(0)) };
  }

  #grow(): void {
    const full = this.#cells;
    this.#cells = new Float64Array(full.length * 2);
    this.#cells.set(full);
  }

  #addText(text: string): number {
    const place = this.#values.push(text) - 1;
    this.#places.set(text, place);
    return place;
  }
}

export class CellReader implements Cells {
  readonly #cells: Float64Array;
  readonly #values: unknown[];
  #next = 0;

  constructor({ cells, json }: Batch) {
    this.#cells = cells;
    this.#values = JSON.parse(json) as unknown[];
  }

  get hasMore(): boolean {
    return this.#next < this.#cells.length;
  }

  number<Value extends number | undefined>(): Value {
    const cell = this.#cells[this.#next++];
    return (Number.isNaN(cell) ? undefined : cell) as Value;
  }

  text<Value>(): Value {
    return this.json();
  }

  json<Value>(): Value {
    const place = this.number();
    return (place === undefined ? undefined : this.#values[place]) as Value;
  }

  object<Value extends object | undefined>(_: Value, copy: Copy<NonNullable<Value>>): Value {
    return (this.number() && copy(this, BLANK)) as Value;
  }

  list<List extends unknown[] | undefined>(_: List, copy: Copy<NonNullable<List>[number]>): List {
    const length = this.number();
    if (length === undefined) return undefined as List;
    const list: unknown[] = [];
    while (list.length < length) list.push(copy(this, BLANK));
    return list as List;
  }
}
