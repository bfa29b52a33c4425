import { isFailure, isLimit } from '../../events/outcomes.js';
import { counted, duration, moment } from '../format.js';
import type { AttemptRecord } from '../log/records.js';
import { timeTicks } from './axes.js';
import { markup, type Markup } from './markup.js';
import type { RunLines } from './read-runs.js';
import { type Row, runRows } from './run-rows.js';

const MAX_ATTEMPTS = 50;
const MAX_TAGS = 2;

type Bar = (style: string, from: number, to: number, title: string) => Markup;

function attemptBar({ at, ms, outcome, status, number }: AttemptRecord, bar: Bar): Markup {
  const failed = isFailure(outcome) || outcome === 'truncated';
  const style = isLimit(outcome) ? 'limited' : failed ? 'failed' : 'answered';
  return bar(style, at, at + ms, `attempt ${number}: ${status ?? 'no response'}, ${outcome}, ${duration(ms)}`);
}

function bars(row: Row, end: number, bar: Bar): Markup {
  const title = `${row.kind} ${row.name}: ${row.result ?? 'unfinished'}, ${duration(end - row.at)}`;
  if (row.kind !== 'call') return bar('scope', row.at, end, title);
  // Whatever of a call its attempts do not cover, it spent waiting: to retry, or for budget.
  return markup`${bar('waiting', row.at, end, title)}${row.attempts.slice(-MAX_ATTEMPTS).map((one) => attemptBar(one, bar))}`;
}

function tags({ anomalies, result = 'unfinished', attempts }: Row): Markup[] | string {
  const alarms = new Map(anomalies.filter(({ severity }) => severity !== 'info').map((one) => [one.kind, one]));
  if (alarms.size === 0) return result !== 'ok' ? result : attempts.length > 1 ? `${attempts.length} attempts` : '';
  return [...alarms.values()]
    .slice(0, MAX_TAGS)
    .map(({ kind, severity, message }) => markup`<span class="tag ${severity}" title="${message}">${kind}</span>`);
}

/** One run: its agents, steps and calls, and in each call the attempts and the waits between them. */
export function waterfall({ lines, partial }: RunLines, logEnd: number): Markup | undefined {
  const { rows, hidden = 0 } = runRows(lines) ?? {};
  const root = rows?.[0]?.row;
  if (!rows || !root) return undefined;
  const endOf = (row: Row) => row.end ?? logEnd;
  const span = Math.max(1, ...rows.map(({ row }) => endOf(row) - root.at));
  const share = (ms: number) => (ms / span) * 100;
  const bar: Bar = (style, from, to, title) =>
    markup`<i class="${style}" style="left:${share(from - root.at)}%;width:${share(to - from)}%" title="${title}"></i>`;

  const ticks = timeTicks(0, span).map(
    (ms) => markup`<span style="left:${share(ms)}%">${ms ? duration(ms) : '0'}</span>`,
  );
  const body = rows.map(
    ({ row, depth }) => markup`<div class="row ${row.kind === 'call' ? 'call' : 'group'}">
      <span class="name" style="padding-left:${Math.min(depth, 8) * 14}px" title="${row.name}">${row.name}</span>
      <span class="track">${bars(row, endOf(row), bar)}</span>
      <span class="time">${duration(endOf(row) - row.at)}</span><span class="tags">${tags(row)}</span></div>`,
  );
  const more = `${partial ? 'More than ' : ''}${counted(hidden, 'row')} with less to show left out.`;
  return markup`<figure>
    <figcaption><span><b>${root.name}</b> began ${moment(root.at)} UTC</span>
      <ul class="legend"><li><i class="answered"></i>answered</li><li><i class="limited"></i>429 or overload</li>
      <li><i class="failed"></i>failed or cut</li><li><i class="waiting"></i>waiting</li></ul></figcaption>
    <div class="scroll"><div class="waterfall"><div class="row"><span></span><span class="ticks">${ticks}</span></div>${body}</div></div>
    ${hidden > 0 && markup`<p class="note">${more}</p>`}
  </figure>`;
}
