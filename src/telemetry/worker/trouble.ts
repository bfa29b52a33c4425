import { otlpEndpoint, type Signal } from '../environment.js';

export type OnTrouble = (what: string) => void;

/** Names the host and the code alone: the rest of a URL, or an error's text, could hold a key. */
export function describeFailure(signal: Signal, error: unknown): string {
  const host = URL.parse(otlpEndpoint(signal) ?? '')?.host;
  const code = (error as { code?: unknown } | undefined)?.code;
  const why = typeof code === 'number' ? `status ${code}` : typeof code === 'string' ? code : 'busy or not answering';
  return `exporting ${signal.toLowerCase()}${host ? ` to ${host}` : ''} failed (${why})`;
}
