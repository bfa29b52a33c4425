import { inspect } from 'node:util';
import type { DeadLetter } from '../durable/dead-letters.js';
import type { RunError } from '../durable/failed-attempt.js';
import type { ReplayProgress, ReplaySummary } from '../durable/replay.js';
import { printable } from '../platform/terminal.js';
import { count, counted, duration, moment } from '../report/format.js';
import type { Screen } from '../report/views/screen.js';

const ROWS_BY_DEFAULT = 100;
// The layout's time grows with the square of a table's length.
const ROWS_PER_TABLE = 200;

/** An app's own error message may quote its data, so it is printed only on request. */
export function withoutContent(entry: DeadLetter): DeadLetter {
  return { ...entry, error: { ...entry.error, message: undefined } };
}

function cause({ reason, name, status }: RunError): string {
  const detail = status ?? (reason === 'error' ? name : undefined);
  return detail ? `${reason} (${detail})` : reason;
}

function next({ state, retryAt }: DeadLetter): string {
  if (state !== 'waiting') return state;
  const waitMs = retryAt.getTime() - Date.now();
  return waitMs > 0 ? `due in ${duration(waitMs)}` : 'due';
}

export function listText(entries: DeadLetter[], screen: Screen, limit = ROWS_BY_DEFAULT): string {
  if (entries.length === 0) return 'No dead letters.\n';
  const heads = ['Id', 'Name', 'Stage', 'Reason', '>Attempts', '>Age', 'Next'];
  const rows = entries.slice(0, limit).map((entry) => {
    const age = duration(Math.max(0, Date.now() - entry.firstFailedAt.getTime()));
    return [entry.id, entry.name, entry.stage ?? '', cause(entry.error), count(entry.attempts), age, next(entry)];
  });
  const tables = Array.from({ length: Math.ceil(rows.length / ROWS_PER_TABLE) }, (_, index) => {
    const title = index === 0 ? counted(entries.length, 'dead letter') : '';
    return screen.table({ title, heads, rows: rows.slice(index * ROWS_PER_TABLE, (index + 1) * ROWS_PER_TABLE) });
  });
  const more = entries.length - rows.length;
  return `${tables.join('\n')}\n${more > 0 ? `  and ${count(more)} more: use --limit, a filter or --json.\n` : ''}`;
}

type Shown = DeadLetter & { input?: unknown; stages: { stage: string; result?: unknown }[] };

export function entryText(entry: Shown): string {
  const { reason, name, status, code, limit, message } = entry.error;
  const time = (date: Date) => `${moment(date.getTime())} UTC`;
  const facts = Object.entries({
    Id: entry.id,
    Name: entry.name,
    State: entry.state,
    Stage: entry.stage,
    Error: [reason, name, status, code, limit && `limit on ${limit}`].filter(Boolean).join(', '),
    Message: message,
    Attempts: count(entry.attempts),
    Created: time(entry.createdAt),
    Failed: time(entry.failedAt),
    'Try again': time(entry.retryAt),
    Stored: entry.stages.map(({ stage }) => stage).join(', ') || 'no stages',
  }).flatMap(([label, text]) => (text === undefined ? [] : `${label.padEnd(11)}${text}`));

  const block = (title: string, value: unknown) => [
    '',
    title,
    ...inspect(value, { depth: null, maxArrayLength: null, maxStringLength: null }).split('\n'),
  ];
  const content =
    'input' in entry
      ? [block('Input', entry.input), ...entry.stages.map(({ stage, result }) => block(`Result of ${stage}`, result))]
      : [['', "Add --content for its input, its stages' results and the error's message."]];
  return `${[...facts, ...content.flat()].map(printable).join('\n')}\n`;
}

/** The nearest that JSON comes to a stored value. It is for reading, and is never stored. */
export function jsonValue(value: unknown, within: unknown[] = []): unknown {
  if (typeof value === 'bigint' || value instanceof RegExp || value instanceof URLSearchParams) return String(value);
  if (typeof value !== 'object' || value === null || value instanceof Date || value instanceof URL) return value;
  if (within.includes(value)) return '[Circular]';
  if (value instanceof ArrayBuffer) return { base64: Buffer.from(value).toString('base64') };
  if (ArrayBuffer.isView(value)) {
    return { base64: Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('base64') };
  }
  const inner = (part: unknown) => jsonValue(part, [...within, value]);
  if (Symbol.iterator in value) return Array.from(value as Iterable<unknown>, inner);
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, inner(part)]));
}

export function progressText({ result, entry, done, total }: ReplayProgress): string {
  const where = entry.stage === undefined ? '' : ` at ${entry.stage}`;
  const detail = {
    completed: '',
    skipped: ': another worker has it',
    failed: `${where}: ${cause(entry.error)}, ${next(entry)}`,
    parked: `${where}: ${cause(entry.error)}, after ${counted(entry.attempts, 'attempt')}`,
  }[result];
  return `${printable(`[${done}/${total}] ${entry.name} ${entry.id} ${result}${detail}`)}\n`;
}

export function summaryText({ undefinedNames, ...results }: ReplaySummary): string {
  const counts = Object.entries(results).flatMap(([result, number]) => (number ? `${count(number)} ${result}` : []));
  const lines = [
    counts.length > 0 ? `Replayed: ${counts.join(', ')}.` : 'Nothing was replayed.',
    ...undefinedNames.map((name) => `${name} has dead letters, but no --module defines it.`),
  ];
  return `${lines.map(printable).join('\n')}\n`;
}
