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
const APP_NAMES: readonly Label[] = ['agent', 'pipeline', 'responseModel', 'cacheName', 'fallbackFrom', 'fallbackTo'];
const ALL_NAMES: readonly Label[] = [...APP_NAMES, 'pool', 'provider', 'model', 'host', 'port', 'store'];
const APP_NAMES_FOLDED: Labels = Object.fromEntries(APP_NAMES.map((label) => [label, OTHER]));
const ALL_NAMES_FOLDED: Labels = Object.fromEntries(ALL_NAMES.map((label) => [label, OTHER]));
const NO_LABELS: Labels = {};

/** The series of one metric, capped for the life of the process. The SDK's own cap holds for one export only. */
export class SeriesTable {
  readonly all: Series[] = [];
  readonly #definition: MetricDefinition;
  readonly #root: Branch = new Map();

  constructor(definition: MetricDefinition) {
    this.#definition = definition;
  }

  /** The series with the metric's labels taken from `own`, or else from `shared`. */
  at(shared: Labels, own = NO_LABELS): Series {
    return this.#find(shared, own) ?? this.#admit({ ...shared, ...own });
  }

  /** The same, but never a series shared with other names: for values that cannot be added up. */
  own(shared: Labels, own: Labels): Series | undefined {
    return this.#find(shared, own) ?? this.#admitWhole({ ...shared, ...own });
  }

  #find(shared: Labels, own: Labels): Series | undefined {
    let node: Branch | Series | undefined = this.#root;
    for (const label of this.#definition.labels) {
      node = (node as Branch).get(own[label] ?? shared[label]);
      if (node === undefined) return undefined;
    }
    return node as Series;
  }

  #admitWhole(labels: Labels): Series | undefined {
    const { name, type } = this.#definition;
    const series = this.#findOrAdd(labels, WHOLE_SETS[type]);
    if (series) return series;
    reportOnce(
      'label sets',
      `${name} has reached its ${WHOLE_SETS[type]} label sets, so new names are counted as "${OTHER}". Totals stay right. Keep ids out of agent and pipeline names.`,
    );
    return undefined;
  }

  #admit(labels: Labels): Series {
    return (
      this.#admitWhole(labels) ??
      this.#findOrAdd({ ...labels, ...APP_NAMES_FOLDED }, WHOLE_SETS[this.#definition.type] * 1.5) ??
      this.#find(labels, ALL_NAMES_FOLDED) ??
      this.#add({ ...labels, ...ALL_NAMES_FOLDED })
    );
  }

  #findOrAdd(given: Labels, cap: number): Series | undefined {
    const labels = shortened(given, this.#definition.labels);
    return this.#find(labels, NO_LABELS) ?? (this.all.length < cap ? this.#add(labels) : undefined);
  }

  #add(labels: Labels): Series {
    const series: Series = { attributes: {}, value: 0 };
    let branch = this.#root;
    for (const [index, label] of this.#definition.labels.entries()) {
      const value = labels[label];
      if (value !== undefined) series.attributes[ATTRIBUTES[label]] = value;
      const isLast = index === this.#definition.labels.length - 1;
      if (!branch.has(value)) branch.set(value, isLast ? series : new Map());
      branch = branch.get(value) as Branch;
    }
    this.all.push(series);
    return series;
  }
}

function shortened(labels: Labels, wanted: readonly Label[]): Labels {
  const short: Labels = {};
  for (const label of wanted) {
    const value = labels[label];
    short[label] = typeof value === 'string' ? value.slice(0, MAX_LABEL_LENGTH) : value;
  }
  return short;
}
