import { createTraceState } from '@opentelemetry/api';
import type { Resource } from '@opentelemetry/resources';
import type { ReadableSpan, SpanExporter } from '@opentelemetry/sdk-trace-base';
import { now } from '../../../platform/clock.js';
import { guarded } from '../../../platform/guard.js';
import type { Batch } from '../../cells.js';
import type { Destination } from '../../environment.js';
import type { FinishedSpan, Item } from '../../handover.js';
import { Recent } from '../../mapping/recent.js';
import { SpanWriter } from '../../mapping/spans.js';
import { unpack } from '../../packing.js';
import { describeFailure, type OnTrouble } from '../trouble.js';
import type { LightSpan } from './light-span.js';
import { lightTracer } from './light-tracer.js';
import { createSpanExporter } from './span-exporters.js';
import { SpanQueue } from './span-queue.js';

/** About 40,000 calls. They wait in the batches that they came in, which are smaller than their spans. */
const MAX_BACKLOG_BYTES = 32 * 1024 * 1024;
const MAX_SCOPES = 1000;

interface Options {
  resource: Resource;
  makesSpans: boolean;
  onDropped(count: number): void;
  onTrouble: OnTrouble;
}

const sizeOf = ({ cells, json }: Batch) => cells.byteLength + json.length;

/** Gives nothing when traces are off. */
export function startSpanExport(destination: Destination, options: Options): SpanExport | undefined {
  const exporters = destination.exporters.map((name) =>
    createSpanExporter(name, destination.protocol, options.makesSpans),
  );
  return exporters.length > 0 ? new SpanExport(exporters, options) : undefined;
}

/** Makes spans of batches as fast as the collector takes them, and holds the rest back. */
class SpanExport {
  readonly #resource: Resource;
  readonly #onTrouble: OnTrouble;
  readonly #queue: SpanQueue;
  readonly #writer: SpanWriter<LightSpan> | undefined;
  readonly #scopes = new Recent<ReadableSpan['instrumentationScope'], string>(MAX_SCOPES);
  readonly #backlog: Batch[] = [];
  #backlogBytes = 0;
  #batchesReleased = 0;

  constructor(exporters: SpanExporter[], { resource, makesSpans, onDropped, onTrouble }: Options) {
    this.#resource = resource;
    this.#onTrouble = onTrouble;
    this.#queue = new SpanQueue(exporters, {
      onDropped,
      onFailure: (error) => onTrouble(describeFailure('TRACES', error)),
      onRoom: () => {
        while (this.#backlog.length > 0 && this.#queue.hasRoom) this.#releaseOldest();
      },
    });
    if (makesSpans) this.#writer = new SpanWriter(lightTracer(resource, (span) => this.#queue.add(span)));
  }

  take(items: Item[], batch: Batch): void {
    if (this.#backlog.length === 0 && this.#queue.hasRoom) return items.forEach(this.#write);
    this.#backlog.push(batch);
    this.#backlogBytes += sizeOf(batch);
    while (this.#backlogBytes > MAX_BACKLOG_BYTES) {
      this.#onTrouble('the collector takes spans more slowly than they are made');
      // The queue is full, so it keeps the batch's errors and anomalies and drops the rest.
      this.#releaseOldest();
    }
  }

  async flush(isLast: boolean): Promise<void> {
    if (isLast) this.#queue.overtake();
    const target = this.#batchesReleased + this.#backlog.length;
    while (this.#batchesReleased < target) await this.#queue.nextRoom();
    if (isLast) this.#writer?.endOpen(now());
    await this.#queue.flush();
  }

  #releaseOldest(): void {
    const batch = this.#backlog.shift()!;
    this.#backlogBytes -= sizeOf(batch);
    this.#batchesReleased++;
    unpack(batch).forEach(this.#write);
  }

  readonly #write = guarded('the spans', (item: Item) => {
    if (item.type === 'span') this.#queue.add(this.#revive(item));
    else if (item.type !== 'app_metrics') this.#writer?.write(item);
  });

  #revive({ span, context, traceState }: FinishedSpan): ReadableSpan {
    // The exporters group spans by the identity of their scope.
    const key = JSON.stringify(span.instrumentationScope);
    const instrumentationScope = this.#scopes.get(key) ?? span.instrumentationScope;
    this.#scopes.set(key, instrumentationScope);
    if (traceState) context.traceState = createTraceState(traceState);
    return { ...span, instrumentationScope, resource: this.#resource, spanContext: () => context };
  }
}
