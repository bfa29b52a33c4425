// The report's tables as plain text, which the terminal and the page each lay out in their own way.
import type { Failure } from '../../events/outcomes.js';
import { count, counted, dollars, duration, moment, per, percent, placeName, tokens } from '../format.js';
import { fullness, poolName } from '../tally/pool.js';
import { estimatedTokensOf } from '../tally/spending.js';
import type { PoolReport, Report, Spending } from '../types.js';

export interface Table {
  title: string;
  /** A head that starts with `>` is that of a column of numbers. */
  heads: string[];
  rows: string[][];
  note?: string;
}

const MAX_ROWS = 40;
const UNKNOWN = 'unknown';

function table<Item>(title: string, heads: string[], items: Item[], rowOf: (item: Item) => string[], note = ''): Table {
  const more = items.length > MAX_ROWS ? `${count(items.length - MAX_ROWS)} more rows are in --json. ` : '';
  return { title, heads, rows: items.slice(0, MAX_ROWS).map(rowOf), note: (more + note).trim() || undefined };
}

export function cost({ costUsd, unpricedModels }: Spending): string {
  if (costUsd === undefined) return UNKNOWN;
  return unpricedModels.length > 0 ? `${dollars(costUsd)} + ${UNKNOWN}` : dollars(costUsd);
}

const SPENDING_HEADS = ['>Requests', '>Limited', '>Tokens in', '>Tokens out', '>Cost'];

function spendingCells(spending: Spending): string[] {
  const { requests, limited, inputTokens, outputTokens, estimatedInputTokens, estimatedOutputTokens } = spending;
  const used = [tokens(inputTokens, estimatedInputTokens > 0), tokens(outputTokens, estimatedOutputTokens > 0)];
  return [count(requests), count(limited), ...used, cost(spending)];
}

function agentTable({ agents, totals }: Report): Table {
  const rowOf = (agent: Report['agents'][number]) => [
    agent.agent,
    count(agent.calls),
    ...spendingCells(agent),
    agent.hiddenRetries > 0 ? `${count(agent.hiddenRetries)} (${duration(agent.hiddenRetryMs)})` : '0',
  ];
  const unpriced = totals.unpricedModels.slice(0, 5).join(', ');
  const estimated = estimatedTokensOf(totals);
  const notes = [
    estimated > 0 && `~ includes our estimate for ${counted(estimated, 'token')} that no provider reported.`,
    unpriced && `Unknown cost for ${unpriced}: a price is missing (give one with --price), or a count of tokens.`,
  ];
  const heads = ['Agent', '>Calls', ...SPENDING_HEADS, '>Hidden retries'];
  const result = table('By agent', heads, agents, rowOf, notes.filter(Boolean).join(' '));
  if (agents.length > 1) result.rows.push(rowOf({ agent: 'Total', ...totals }));
  return result;
}

export function limitName({ kind, windowMs }: { kind: string; windowMs: number }): string {
  return `${kind.replace('_', ' ')} ${per(windowMs)}`;
}

function limitRows(pool: PoolReport, pools: PoolReport[]): string[][] {
  const { limits, peakConcurrency, concurrencyLimit } = pool;
  const against = (peak: number, limit?: number) =>
    limit ? [count(peak), count(limit), percent(peak / limit)] : [count(peak), UNKNOWN, ''];
  return [
    ...limits.map((use) => [limitName(use), ...against(use.peak, use.limit), fullness(use) > 0 ? use.topAgent : '']),
    ['requests at once', ...against(peakConcurrency, concurrencyLimit), ''],
  ].map((cells, index) => [index === 0 ? poolName(pool, pools) : '', ...cells]);
}

export function overLimitNote(pools: PoolReport[]): string {
  const over = pools.some((pool) => fullness(pool.limits[0]) > 1);
  return over ? 'A limit that refills as it is used lets more than 100% through until it has run dry.' : '';
}

function limitTable({ pools }: Report): Table {
  const heads = ['Pool', 'Measure', '>Peak', '>Limit', '>Used', 'Most by'];
  return table(
    'Peaks against limits',
    heads,
    pools.flatMap((pool) => limitRows(pool, pools)),
    (row) => row,
    overLimitNote(pools),
  );
}

function causeName(cause: Failure | undefined): string {
  if (!cause) return '';
  const details = [cause.status, cause.limit ?? cause.code].filter(Boolean).join(', ');
  return details ? `${cause.class} (${details})` : cause.class;
}

const maybeDuration = (ms: number | undefined) => (ms === undefined ? '' : duration(ms));

/** Those that have any rows. */
export function tablesOf(report: Report): Table[] {
  const { models, pipelines, anomalies, protection } = report;
  return [
    agentTable(report),
    table('By model', ['Model', 'Provider', ...SPENDING_HEADS], models.length > 1 ? models : [], (model) => [
      model.model,
      model.provider,
      ...spendingCells(model),
    ]),
    limitTable(report),
    table('Pipelines', ['Pipeline', '>Runs', '>Failed', '>Unfinished', '>p50', '>p95'], pipelines, (pipeline) => [
      pipeline.pipeline,
      ...[pipeline.runs, pipeline.failed, pipeline.unfinished].map(count),
      ...[pipeline.p50Ms, pipeline.p95Ms].map(maybeDuration),
    ]),
    table('Anomalies', ['Severity', 'Kind', '>Count', 'Where', 'Cause'], anomalies, (anomaly) => [
      anomaly.severity,
      anomaly.kind,
      count(anomaly.count),
      placeName(anomaly),
      causeName(anomaly.cause),
    ]),
    table('Protection', ['Action', '>Count', '>Time waited'], protection, ({ action, shadow, waitedMs, ...rest }) => [
      `${action === 'admitted' ? 'delayed' : action}${shadow ? ' (shadow)' : ''}`,
      count(rest.count),
      maybeDuration(waitedMs || undefined),
    ]),
  ].filter(({ rows }) => rows.length > 0);
}

export function periodOf({ from, to }: { from?: string; to?: string }): string {
  if (!from || !to) return '';
  const end = moment(to).slice(from.slice(0, 10) === to.slice(0, 10) ? 11 : 0);
  return `${moment(from)} to ${end} UTC (${duration(Date.parse(to) - Date.parse(from))})`;
}

/** What the figures leave out. */
export function gapsOf({ skipped, repeated, dropped = 0 }: Omit<Report['log'], 'dropped'> & { dropped?: number }) {
  return [
    skipped > 0 && `Skipped ${counted(skipped, 'line')} that could not be read.`,
    repeated > 0 && `Counted ${counted(repeated, 'repeated line')} once.`,
    dropped > 0 && `The recording dropped ${counted(dropped, 'item')}, so some figures may be low.`,
  ].filter((gap) => gap !== false);
}

export const NO_CALLS = 'No finished LLM call was recorded.';
