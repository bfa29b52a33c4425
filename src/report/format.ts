// Numbers and times in words, the same in every locale.
import { duration } from '../events/duration.js';

export { duration };

export function count(value: number): string {
  return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** "1 call", "2 calls". */
export function counted(value: number, one: string, many = `${one}s`): string {
  return `${count(value)} ${value === 1 ? one : many}`;
}

export function percent(share: number): string {
  return share > 0 && share < 0.005 ? '<1%' : `${count(share * 100)}%`;
}

export function dollars(value: number): string {
  if (value >= 1000) return `$${count(value)}`;
  if (value > 0 && value < 0.0001) return '<$0.0001';
  return `$${value.toFixed(value > 0 && value < 0.1 ? 4 : 2)}`;
}

const PERIODS: Record<number, string> = { 1000: 'second', 60_000: 'minute', 3_600_000: 'hour', 86_400_000: 'day' };

export function per(windowMs: number): string {
  return `per ${PERIODS[windowMs] ?? duration(windowMs)}`;
}

/** "2027-01-02 13:04:05", in UTC. */
export function moment(at: number | string): string {
  return new Date(at).toISOString().slice(0, 19).replace('T', ' ');
}

/** A token count. `~` marks one that holds estimates, and `?` one that nobody gave. */
export function tokens(value: number | undefined, estimated = false): string {
  return value === undefined ? '?' : `${estimated ? '~' : ''}${count(value)}`;
}

export const NO_AGENT = '(no agent)';
export const OTHERS = '(others)';

/** "ingest/researcher/search", or else the pool. */
export function placeName({
  pipeline,
  agent,
  step,
  pool,
}: Partial<Record<'pipeline' | 'agent' | 'step' | 'pool', string>>): string {
  return [pipeline, agent, step].filter(Boolean).join('/') || (pool ?? '');
}
