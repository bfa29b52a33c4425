import { LOG_VERSION, type LogLine } from './records.js';

type Fields = Record<string, unknown>;

/** The last moment that a `Date` can show with a year of four digits. */
const MAX_TIME = 253_402_300_799_999;

const isText = (value: unknown) => typeof value === 'string';
const isAmount = (value: unknown) => typeof value === 'number' && value >= 0 && value <= Number.MAX_SAFE_INTEGER;
const isFields = (value: unknown): value is Fields => typeof value === 'object' && value !== null;
const maybeText = (value: unknown) => value === undefined || isText(value);
const maybeAmount = (value: unknown) => value === undefined || isAmount(value);
// A clock that was set back gives a negative duration, which is no reason to lose the line.
const isDuration = (value: unknown) => typeof value === 'number' && Math.abs(value) <= 1e11;
const maybeDuration = (value: unknown) => value === undefined || isDuration(value);

function maybeAmounts(value: unknown): boolean {
  if (!isFields(value)) return value === undefined;
  for (const key in value) if (!isAmount(value[key])) return false;
  return true;
}

function maybeFailure(value: unknown): boolean {
  if (!isFields(value)) return value === undefined;
  return isText(value.class) && maybeText(value.limit) && maybeText(value.code) && maybeAmount(value.status);
}

function isLimitReading(value: unknown): boolean {
  if (!isFields(value)) return false;
  return isText(value.kind) && isAmount(value.windowMs) && maybeAmount(value.limit) && maybeAmount(value.remaining);
}

function isOpenCalls(value: unknown): boolean {
  return (
    isFields(value) && isText(value.pool) && isText(value.model) && maybeText(value.agent) && isAmount(value.count)
  );
}

function hasCommonFields(line: Fields): boolean {
  return (
    isText(line.writer) &&
    isAmount(line.seq) &&
    isAmount(line.at) &&
    (line.at as number) <= MAX_TIME &&
    maybeAmount(line.run) &&
    maybeAmount(line.scope) &&
    maybeText(line.pipeline) &&
    maybeText(line.agent) &&
    maybeText(line.step)
  );
}

function hasExchangeFields(line: Fields): boolean {
  return (
    isDuration(line.ms) &&
    isAmount(line.call) &&
    isText(line.pool) &&
    isText(line.outcome) &&
    maybeFailure(line.failure)
  );
}

// Checked by hand: a schema library would take longer than the parsing itself.
function hasOwnFields(line: Fields): boolean {
  switch (line.type) {
    case 'attempt':
      return (
        hasExchangeFields(line) &&
        isText(line.provider) &&
        isText(line.model) &&
        maybeDuration(line.delayMs) &&
        maybeAmount(line.concurrencyLimit) &&
        maybeAmounts(line.usage) &&
        maybeAmounts(line.estimated) &&
        isFields(line.charge) &&
        maybeAmounts(line.charge) &&
        (line.limits === undefined || (Array.isArray(line.limits) && line.limits.every(isLimitReading)))
      );
    case 'call':
      return (
        hasExchangeFields(line) && isAmount(line.attempts) && maybeAmount(line.limited) && maybeDuration(line.retryMs)
      );
    case 'scope_start':
      return isAmount(line.scope) && isText(line.kind) && isText(line.name);
    case 'scope_end':
      return (
        isAmount(line.scope) && isText(line.kind) && isText(line.name) && isDuration(line.ms) && isText(line.result)
      );
    case 'anomaly':
      return (
        isText(line.kind) &&
        (line.severity === 'error' || line.severity === 'warning' || line.severity === 'info') &&
        isText(line.message) &&
        maybeText(line.pool) &&
        maybeFailure(line.cause)
      );
    case 'protection':
      return isText(line.action) && isText(line.pool) && maybeDuration(line.waitedMs);
    case 'open_calls':
      return Array.isArray(line.calls) && line.calls.every(isOpenCalls);
    case 'dropped':
      return isText(line.what) && isAmount(line.count);
    default:
      // Including types that a later release adds, which readers pass over.
      return isText(line.type);
  }
}

/** Gives nothing for text that is not a whole, well-formed line. Throws for a line of a later version. */
export function parseLine(text: string, file: string): LogLine | undefined {
  let line: unknown;
  try {
    line = JSON.parse(text);
  } catch {
    return undefined;
  }
  if (!isFields(line) || typeof line.ratewatch !== 'number') return undefined;
  if (line.ratewatch > LOG_VERSION) {
    throw new Error(
      `${file} was written by a newer ratewatch (log version ${line.ratewatch}; this one reads up to ${LOG_VERSION}). ` +
        'Update ratewatch to read it.',
    );
  }
  return hasCommonFields(line) && hasOwnFields(line) ? (line as unknown as LogLine) : undefined;
}
