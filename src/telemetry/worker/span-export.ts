import { createTraceState } from '@opentelemetry/api';
import type { Resource } from '@opentelemetry/resources';
import {
  AlwaysOnSampler,
  BasicTracerProvider,
  ConsoleSpanExporter,
  type ReadableSpan,
  type SpanExporter,
  type TracerConfig,
} from '@opentelemetry/sdk-trace-base';
import { now } from '../../platform/clock.js';
import { guarded } from '../../platform/guard.js';
import type { Destination, Protocol } from '../environment.js';
import { loadZipkin, otlpSpanExporter } from '../exporters.js';
import type { FinishedSpan, Item } from '../handover.js';
import { SCOPE_NAME, SCOPE_VERSION } from '../identity.js';
import { Recent } from '../mapping/recent.js';
import { SpanWriter } from '../mapping/spans.js';
import { printToStdout } from './printing.js';
import { SpanQueue } from './span-queue.js';
import { describeFailure, type OnTrouble } from './trouble.js';

/** About 30,000 calls. They wait as the text they came in, which is smaller than their spans. */
const MAX_BACKLOG_CHARS = 32 * 1024 * 1024;
const MAX_SCOPES = 1000;

interface Options {
  resource: Resource;
  makesSpans: boolean;
  onDropped(count: number): void;
  onTrouble: OnTrouble;
}

function createExporter(name: string, protocol: Protocol): SpanExporter {
  if (name === 'otlp') return otlpSpanExporter(protocol);
  if (name === 'zipkin') return new (loadZipkin().ZipkinExporter)();
  printToStdout();
  return new ConsoleSpanExporter();
}

/** Gives nothing when traces are off. */
export function startSpanExport(destination: Destination, options: Options): SpanExport | undefined {
  const exporters = destination.exporters.map((name) => createExporter(name, destination.protocol));
  return exporters.length > 0 ? new SpanExport(exporters, options) : undefined;
}

/** Makes spans of batches as fast as the collector takes them, and holds the rest back. */
class SpanExport {
  readonly #resource: Resource;
  readonly #onTrouble: OnTrouble;
  readonly #queue: SpanQueue;
  readonly #writer: SpanWriter | undefined;
  readonly #scopes = new Recent<ReadableSpan['instrumentationScope'], string>(MAX_SCOPES);
  readonly #backlog: string[] = [];
  #backlogChars = 0;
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
    const tracer = (config?: TracerConfig) =>
      new BasicTracerProvider({ ...config, resource, spanProcessors: [this.#queue] }).getTracer(
        SCOPE_NAME,
        SCOPE_VERSION,
      );
    if (makesSpans) this.#writer = new SpanWriter(tracer(), tracer({ sampler: new AlwaysOnSampler() }));
  }

  take(items: Item[], batch: string): void {
    if (this.#backlog.length === 0 && this.#queue.hasRoom) return items.forEach(this.#write);
    this.#backlog.push(batch);
    this.#backlogChars += batch.length;
    while (this.#backlogChars > MAX_BACKLOG_CHARS) {
      this.#onTrouble('the collector takes spans more slowly than they are made');
      // The queue is full, so it keeps the batch's errors and anomalies and drops the rest.
      this.#releaseOldest();
    }
  }

  async flush(isLast: boolean): Promise<void> {
    const target = this.#batchesReleased + this.#backlog.length;
    while (this.#batchesReleased < target) await this.#queue.nextRoom();
    if (isLast) this.#writer?.endOpen(now());
    await this.#queue.forceFlush();
  }

  #releaseOldest(): void {
    const batch = this.#backlog.shift()!;
    this.#backlogChars -= batch.length;
    this.#batchesReleased++;
    (JSON.parse(batch) as Item[]).forEach(this.#write);
  }

  readonly #write = guarded('the spans', (item: Item) => {
    if (item.type === 'span') this.#queue.onEnd(this.#revive(item));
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
