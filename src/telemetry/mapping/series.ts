import type { Attributes } from '@opentelemetry/api';
import { ATTRIBUTES, OTHER } from '../../events/attributes.js';
import type { MetricDefinition } from '../../events/metrics.js';
import { reportOnce } from '../../platform/terminal.js';

type Label = keyof typeof ATTRIBUTES;
type LabelValue = string | number | undefined;
export type Labels = { [Name in Label]?: LabelValue };

export interface Series {
  readonly attributes: Attributes;
  value: number;
}

type Branch = Map<LabelValue, Branch | Series>;

const MAX_LABEL_LENGTH = 200;
/** The label sets that a metric keeps whole. A histogram has fewer, since each of its buckets is a series. */
const WHOLE_SETS = { counter: 1000, gauge: 1000, histogram: 200 };

// Past that, the app's names go first, for half as many sets again, so that each pool's totals stay apart.
// Past those, the pool goes too. What is left are labels with a short, fixed list of values.
const APP_NAMES = new Set<Label>(['agent', 'pipeline', 'responseModel', 'cacheName', 'fallbackFrom', 'fallbackTo']);
const ALL_NAMES = new Set<Label>([...APP_NAMES, 'pool', 'provider', 'model', 'host', 'port', 'store']);

function valueOf(label: Label, shared: Labels, own?: Labels, folded?: Set<Label>): LabelValue {
  if (folded?.has(label)) return OTHER;
  const value = own?.[label] ?? shared[label];
  return typeof value === 'string' && value.length > MAX_LABEL_LENGTH ? value.slice(0, MAX_LABEL_LENGTH) : value;
}

/** The series of one metric, capped for the life of the process. The SDK's own cap holds for one export only. */
export class SeriesTable {
  readonly all: Series[] = [];
  readonly #labels: readonly Label[];
  readonly #wholeSets: number;
  readonly #fullMessage: string;
  readonly #root: Branch = new Map();

  constructor({ name, type, labels }: MetricDefinition) {
    this.#labels = labels;
    this.#wholeSets = WHOLE_SETS[type];
    this.#fullMessage = `${name} has reached its ${this.#wholeSets} label sets, so new names are counted as "${OTHER}". Totals stay right. Keep ids out of agent and pipeline names.`;
  }

  /** The series with the metric's labels taken from `own`, or else from `shared`. */
  at(shared: Labels, own?: Labels): Series {
    return (
      this.whole(shared, own) ??
      this.#find(shared, own, APP_NAMES) ??
      (this.all.length < this.#wholeSets * 1.5
        ? this.#add(shared, own, APP_NAMES)
        : (this.#find(shared, own, ALL_NAMES) ?? this.#add(shared, own, ALL_NAMES)))
    );
  }

  /** The same, but never a series that other names share: for values that cannot be added up. */
  whole(shared: Labels, own?: Labels): Series | undefined {
    const series = this.#find(shared, own);
    if (series) return series;
    if (this.all.length < this.#wholeSets) return this.#add(shared, own);
    reportOnce('label sets', this.#fullMessage);
    return undefined;
  }

  #find(shared: Labels, own?: Labels, folded?: Set<Label>): Series | undefined {
    let node: Branch | Series | undefined = this.#root;
    for (const label of this.#labels) {
      node = (node as Branch).get(valueOf(label, shared, own, folded));
      if (node === undefined) return undefined;
    }
    return node as Series;
  }

  #add(shared: Labels, own?: Labels, folded?: Set<Label>): Series {
    const series: Series = { attributes: {}, value: 0 };
    let branch = this.#root;
    for (const label of this.#labels) {
      const value = valueOf(label, shared, own, folded);
      if (value !== undefined) series.attributes[ATTRIBUTES[label]] = value;
      if (!branch.has(value)) branch.set(value, label === this.#labels.at(-1) ? series : new Map());
      branch = branch.get(value) as Branch;
    }
    this.all.push(series);
    return series;
  }
}
