import { SpanStatusCode, TraceFlags } from '@opentelemetry/api';
import { ExportResultCode, type ExportResult } from '@opentelemetry/core';
import type { ReadableSpan, SpanExporter } from '@opentelemetry/sdk-trace-base';
import { ATTRIBUTES } from '../../../events/attributes.js';
import { wholeVariable } from '../../environment.js';

const MAX_EXPORTS_AT_ONCE = 4;
/** Room beyond the queue's size that only anomalies and errors may use. */
const RESERVED_FOR_TROUBLE = 8192;

export interface QueueListener {
  onDropped(count: number): void;
  onFailure(error: unknown): void;
  /** There may be room again. */
  onRoom(): void;
}

const isTroubled = (span: ReadableSpan) =>
  span.status.code === SpanStatusCode.ERROR || ATTRIBUTES.anomalyKind in span.attributes;

const exportTo = (exporter: SpanExporter, spans: ReadableSpan[]) =>
  new Promise<ExportResult>((resolve) => exporter.export(spans, resolve)).catch((error: Error): ExportResult => ({
    code: ExportResultCode.FAILED,
    error,
  }));

/**
 * Batches spans for export. Unlike the SDK's BatchSpanProcessor it says when it has room, counts what it drops, sheds
 * healthy spans first, and flushes the exports that are already in flight.
 */
export class SpanQueue {
  readonly #capacity = wholeVariable('OTEL_BSP_MAX_QUEUE_SIZE', 2048);
  readonly #batchSize = Math.min(wholeVariable('OTEL_BSP_MAX_EXPORT_BATCH_SIZE', 512), this.#capacity);
  readonly #delayMs = wholeVariable('OTEL_BSP_SCHEDULE_DELAY', 5000);
  readonly #exporters: SpanExporter[];
  readonly #listener: QueueListener;
  readonly #waiting: ReadableSpan[] = [];
  readonly #inFlight = new Set<Promise<void>>();
  #exportsAtOnce = MAX_EXPORTS_AT_ONCE;
  #taken = 0;
  #scheduled = false;

  constructor(exporters: SpanExporter[], listener: QueueListener) {
    this.#exporters = exporters;
    this.#listener = listener;
  }

  /** While false, an export is in flight, and `onRoom` will follow. */
  get hasRoom(): boolean {
    return this.#waiting.length < this.#batchSize;
  }

  add(span: ReadableSpan): void {
    if ((span.spanContext().traceFlags & TraceFlags.SAMPLED) === 0) return;
    const excess = this.#waiting.length - this.#capacity;
    if (excess >= 0 && (excess >= RESERVED_FOR_TROUBLE || !isTroubled(span))) return this.#listener.onDropped(1);
    this.#waiting.push(span);
    this.#exportFullBatches();
    if (this.#scheduled) return;
    this.#scheduled = true;
    setTimeout(() => {
      this.#scheduled = false;
      void this.flush();
    }, this.#delayMs);
  }

  /** Resolves when any export in flight has ended. */
  nextRoom(): Promise<void> {
    return Promise.race(this.#inFlight);
  }

  /** Resolves once the spans that had ended before have been sent or given up, however many come after. */
  async flush(): Promise<void> {
    const target = this.#taken + this.#waiting.length;
    while (this.#taken < target) {
      if (this.#inFlight.size < this.#exportsAtOnce) this.#exportBatch();
      else await this.nextRoom();
    }
    await Promise.all(this.#inFlight);
  }

  /** Lets spans pass the exports that are in flight, which a collector may never answer. */
  overtake(): void {
    this.#exportsAtOnce = MAX_EXPORTS_AT_ONCE + this.#inFlight.size;
    this.#moveOn();
  }

  #moveOn(): void {
    this.#exportFullBatches();
    this.#listener.onRoom();
  }

  #exportFullBatches(): void {
    while (!this.hasRoom && this.#inFlight.size < this.#exportsAtOnce) this.#exportBatch();
  }

  #exportBatch(): void {
    const spans = this.#waiting.splice(0, this.#batchSize);
    // The exporters encode the spans at once, so only their number is held until the collector answers.
    const count = spans.length;
    this.#taken += count;
    const sending = Promise.all(this.#exporters.map((exporter) => exportTo(exporter, spans)));
    this.#track(sending, count);
  }

  #track(sending: Promise<ExportResult[]>, count: number): void {
    const sent = sending.then((results) => {
      this.#inFlight.delete(sent);
      const failed = results.find(({ code }) => code !== ExportResultCode.SUCCESS);
      if (failed) {
        this.#listener.onDropped(count);
        this.#listener.onFailure(failed.error);
      }
      this.#moveOn();
    });
    this.#inFlight.add(sent);
  }
}
