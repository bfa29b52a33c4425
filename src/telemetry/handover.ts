// What passes between the app's thread and the export worker. They share a few integers as well as messages,
// because a thread that is exiting can wait on memory but cannot receive a message.
import type { ScopeMetrics } from '@opentelemetry/sdk-metrics';
import type { ReadableSpan } from '@opentelemetry/sdk-trace-base';
import type { SpanContext } from '@opentelemetry/api';
import type { WatchEvent } from '../events/events.js';
import { reportOnce } from '../platform/terminal.js';
import type { Batch } from './cells.js';
import type { Destination, MetricSchedule } from './environment.js';

export const FLUSH_DEADLINE_MS = 2000;
/** Loading takes a fraction of a second, but many times that on a throttled CPU, which is no fault of the collector. */
export const LOAD_DEADLINE_MS = 5000;

/** A span that ended in the app's thread, under `register-sdk`. */
export interface FinishedSpan {
  type: 'span';
  context: SpanContext;
  traceState: string | undefined;
  span: Omit<ReadableSpan, 'spanContext' | 'resource'>;
}

/** One collection of the app's own metrics, under `register-sdk`. */
export interface AppMetrics {
  type: 'app_metrics';
  scopeMetrics: ScopeMetrics[];
}

export type Item = WatchEvent | FinishedSpan | AppMetrics;

export interface FlushRequest {
  /** Written to `PROGRESS` when the flush is done. */
  ticket: number;
  /** The process is ending. */
  isLast: boolean;
}

export type Message = Batch | FlushRequest;

export interface WorkerSetup {
  shared: Int32Array;
  instanceId: string;
  /** False where spans are made in the app's thread and come finished. */
  makesSpans: boolean;
  traces: Destination;
  metrics: Destination & { schedule: MetricSchedule };
}

/** The places in the shared array. `PROGRESS` holds one of the states below, or the ticket of the last flush. */
export const PROGRESS = 0;
export const UNREAD_ITEMS = 1;
export const TROUBLE_REPORTED = 2;
export const SLOTS = 3;

export const CANNOT_LOAD = -2;
export const DIED = -1;
export const LOADING = 0;
export const READY = 1;

export function setProgress(shared: Int32Array, progress: number): void {
  Atomics.store(shared, PROGRESS, progress);
  Atomics.notify(shared, PROGRESS);
}

/** Says once, from whichever thread learns of it first, that the collector is not taking our data. */
export function reportCollectorTrouble(shared: Int32Array, what: string): void {
  if (Atomics.exchange(shared, TROUBLE_REPORTED, 1) === 1) return;
  reportOnce(
    'collector',
    `${what}, so some telemetry may be lost; the app is unaffected. Check the collector, OTEL_EXPORTER_OTLP_ENDPOINT and OTEL_EXPORTER_OTLP_HEADERS.`,
  );
}
