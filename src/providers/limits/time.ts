export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const MONTH = 30 * DAY;

const NUMBER = /^\d{1,15}(?:\.\d+)?$/;
const DURATION = /^(?:([\d.]+)d)?(?:([\d.]+)h)?(?:([\d.]+)m(?!s))?(?:([\d.]+)s)?(?:([\d.]+)ms)?$/;
const DURATION_UNITS = [DAY, HOUR, MINUTE, SECOND, 1];
/** Date.parse finds a date in almost anything, such as `-1`. */
const DATE = /^(?:\d{4}-\d\d-\d\dT|[A-Z][a-z]{2,8},? )/;
const EPOCH_SECONDS_FROM = 1e9;
const EPOCH_MS_FROM = 1e12;

type Header = string | null | undefined;

/** A plain number, not below 0. Azure's `-1` and any other junk are unknown. */
export function numberIn(text: Header): number | undefined {
  return text && NUMBER.test(text) ? Number(text) : undefined;
}

/** Milliseconds in a duration with units, such as `6ms` or `2m59.56s`. */
export function durationIn(text: Header): number | undefined {
  const match = text ? DURATION.exec(text) : null;
  if (!match) return undefined;
  let total = 0;
  for (let unit = 0; unit < DURATION_UNITS.length; unit++) {
    const amount = match[unit + 1];
    if (amount !== undefined) total += Number(amount) * (DURATION_UNITS[unit] as number);
  }
  return Number.isFinite(total) ? Math.round(total) : undefined;
}

/** Milliseconds until a moment given as a duration, a date, seconds from now, or a time since the epoch. */
export function timeUntil(text: Header, now: number): number | undefined {
  if (!text) return undefined;
  const number = numberIn(text);
  if (number !== undefined && number < EPOCH_SECONDS_FROM) return Math.round(number * SECOND);
  if (number === undefined && !DATE.test(text)) return durationIn(text);
  const moment = number === undefined ? Date.parse(text) : number < EPOCH_MS_FROM ? number * SECOND : number;
  return Number.isNaN(moment) ? undefined : Math.max(0, Math.round(moment - now));
}
