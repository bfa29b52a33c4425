import { DAY_MS } from '../tally/uses.js';
import { moment } from '../format.js';

const SECONDS = [0.001, 0.005, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30];
const MINUTES = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440];
const TIME_STEPS_MS = [...SECONDS.map((step) => step * 1000), ...MINUTES.map((step) => step * 60_000)];
const MAX_TIME_TICKS = 8;

function multiplesOf(step: number, from: number, to: number): number[] {
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, index) => (first + index) * step);
}

/** Round moments between two others. */
export function timeTicks(from: number, to: number): number[] {
  const least = (to - from) / MAX_TIME_TICKS;
  return multiplesOf(TIME_STEPS_MS.find((step) => step >= least) ?? Math.ceil(least / DAY_MS) * DAY_MS, from, to);
}

/** As much of the date and time as tells the ticks of that span apart. */
export function timeLabel(at: number, spanMs: number): string {
  if (spanMs <= 4000) return new Date(at).toISOString().slice(11, 22);
  if (spanMs <= 240_000) return moment(at).slice(11);
  return spanMs <= DAY_MS ? moment(at).slice(11, 16) : moment(at).slice(5, 16);
}

/** Round amounts from 0 up to `max`. */
export function amountTicks(max: number): number[] {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(max / 5)));
  const step = [1, 2, 5, 10].find((digit) => digit * power * 5 >= max)! * power;
  return multiplesOf(step, 0, max);
}

export const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 }).format;
