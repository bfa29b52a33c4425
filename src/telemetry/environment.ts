// Reads the OTEL_* variables that decide whether and where to export, without loading OpenTelemetry.
import { reportOnce } from '../platform/terminal.js';

export type Signal = 'TRACES' | 'METRICS' | 'LOGS';

const PROTOCOLS = ['http/protobuf', 'http/json', 'grpc'] as const;
export type Protocol = (typeof PROTOCOLS)[number];

const EXPORTERS: Record<Signal, string[]> = {
  TRACES: ['otlp', 'console', 'zipkin'],
  METRICS: ['otlp', 'console', 'prometheus'],
  LOGS: ['otlp', 'console'],
};

export const variable = (name: string) => process.env[name]?.trim() || undefined;

export function listVariable(name: string): string[] {
  const entries = (variable(name) ?? '').toLowerCase().split(',');
  return [...new Set(entries.map((entry) => entry.trim()).filter(Boolean))];
}

/** The variable that holds an OTLP option for a signal: its own, if set, or else the common one. */
function otlpName(signal: Signal, option: string): string {
  const own = `OTEL_EXPORTER_OTLP_${signal}_${option}`;
  return variable(own) ? own : `OTEL_EXPORTER_OTLP_${option}`;
}

export const otlpEndpoint = (signal: Signal) => variable(otlpName(signal, 'ENDPOINT'));

function otlpProtocol(signal: Signal): Protocol {
  const name = otlpName(signal, 'PROTOCOL');
  const given = variable(name)?.toLowerCase() ?? PROTOCOLS[0];
  const known = PROTOCOLS.find((protocol) => protocol === given);
  if (!known) reportOnce(name, `${name} must be one of ${PROTOCOLS.join(', ')}; using ${PROTOCOLS[0]}.`);
  return known ?? PROTOCOLS[0];
}

/** Given an endpoint that is no URL, OpenTelemetry's exporters would silently send to their default one. */
export function hasUsableEndpoint(signal: Signal): boolean {
  const endpoint = otlpEndpoint(signal);
  if (otlpProtocol(signal) === 'grpc' || endpoint === undefined) return true;
  if (/^https?:/i.test(endpoint) && URL.canParse(endpoint)) return true;
  const name = otlpName(signal, 'ENDPOINT');
  reportOnce(name, `${name} must be a URL that starts with http:// or https://, so nothing is exported to it.`);
  return false;
}

/** The exporters of a signal. One with no endpoint or exporter named has none. */
function exportersOf(signal: Signal): string[] {
  const name = `OTEL_${signal}_EXPORTER`;
  const named = listVariable(name);
  if (variable('OTEL_SDK_DISABLED')?.toLowerCase() === 'true' || named.includes('none')) return [];
  if (named.length === 0 && otlpEndpoint(signal)) named.push('otlp');
  const known = named.filter((exporter) => EXPORTERS[signal].includes(exporter));
  if (known.length < named.length) {
    reportOnce(name, `${name} names an unknown exporter; it takes ${EXPORTERS[signal].join(', ')} or none.`);
  }
  return known.filter((exporter) => exporter !== 'otlp' || hasUsableEndpoint(signal));
}

export interface Destination {
  exporters: string[];
  protocol: Protocol;
}

export function destinationOf(signal: Signal): Destination {
  const exporters = exportersOf(signal);
  return { exporters, protocol: exporters.includes('otlp') ? otlpProtocol(signal) : PROTOCOLS[0] };
}

export function wholeVariable(name: string, fallback: number, least = 1): number {
  const given = Number(variable(name) ?? fallback);
  if (given >= least && given < 2 ** 31) return Math.floor(given);
  reportOnce(name, `${name} must be a number from ${least}; using ${fallback}.`);
  return fallback;
}

const SAMPLER = /^(parentbased_)?(always_on|always_off|traceidratio)$/;

function samplingRatio(): number {
  const name = 'OTEL_TRACES_SAMPLER_ARG';
  const given = Number(variable(name) ?? 1);
  if (given >= 0 && given <= 1) return given;
  reportOnce(name, `${name} must be a number from 0 to 1; using 1.`);
  return 1;
}

/** The share of traces to keep, and whether a span with a parent is kept as its parent is. */
export function samplingRule(): { followsParent: boolean; ratio: number } {
  const name = 'OTEL_TRACES_SAMPLER';
  const [known, parentBased, kind] = SAMPLER.exec(variable(name)?.toLowerCase() ?? 'parentbased_always_on') ?? [];
  if (!known) {
    const kinds = 'always_on, always_off or traceidratio, with or without parentbased_ before it';
    reportOnce(name, `${name} must be ${kinds}; using parentbased_always_on.`);
  }
  const ratio = kind === 'traceidratio' ? samplingRatio() : kind === 'always_off' ? 0 : 1;
  return { followsParent: !known || !!parentBased, ratio };
}

/** The options of a periodic metric reader. */
export interface MetricSchedule {
  exportIntervalMillis: number;
  exportTimeoutMillis: number;
}

export function metricSchedule(): MetricSchedule {
  const exportIntervalMillis = wholeVariable('OTEL_METRIC_EXPORT_INTERVAL', 10_000);
  const timeout = wholeVariable('OTEL_METRIC_EXPORT_TIMEOUT', 30_000);
  return { exportIntervalMillis, exportTimeoutMillis: Math.min(timeout, exportIntervalMillis) };
}
