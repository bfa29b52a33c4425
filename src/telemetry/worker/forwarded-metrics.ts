import type { Resource } from '@opentelemetry/resources';
import {
  AggregationTemporality,
  type MetricData,
  type MetricProducer,
  type ScopeMetrics,
} from '@opentelemetry/sdk-metrics';

/** The collections of deltas that are kept for a reader that has stopped collecting. */
const MAX_UNREAD = 1000;

function only(temporality: AggregationTemporality, scopes: ScopeMetrics[]): ScopeMetrics[] {
  const matches = (metric: MetricData) => metric.aggregationTemporality === temporality;
  return scopes
    .map(({ scope, metrics }) => ({ scope, metrics: metrics.filter(matches) }))
    .filter(({ metrics }) => metrics.length > 0);
}

/** The app's own metrics, collected in its thread, which leave with ours. Each delta is given to a reader once. */
export class ForwardedMetrics {
  readonly #resource: Resource;
  readonly #unreadDeltas: ScopeMetrics[][][] = [];
  #cumulative: ScopeMetrics[] = [];

  constructor(resource: Resource) {
    this.#resource = resource;
  }

  add(scopes: ScopeMetrics[]): void {
    this.#cumulative = only(AggregationTemporality.CUMULATIVE, scopes);
    const deltas = only(AggregationTemporality.DELTA, scopes);
    for (const unread of this.#unreadDeltas) if (unread.push(deltas) > MAX_UNREAD) unread.shift();
  }

  producer(): MetricProducer {
    const unread: ScopeMetrics[][] = [];
    this.#unreadDeltas.push(unread);
    return {
      collect: async () => {
        const scopeMetrics = [...unread.splice(0).flat(), ...this.#cumulative];
        return { resourceMetrics: { resource: this.#resource, scopeMetrics }, errors: [] };
      },
    };
  }
}
