import { isFailure } from '../../events/outcomes.js';
import { entry } from '../collections.js';
import type { AnomalyRecord, AttemptRecord, LogLine } from '../log/records.js';

/** A scope or a call, as a row of a waterfall. */
export interface Row {
  kind: string;
  name: string;
  at: number;
  /** Absent if the log holds no end. */
  end?: number;
  result?: string;
  parent?: Row;
  attempts: AttemptRecord[];
  anomalies: AnomalyRecord[];
}

export interface RunRows {
  /** In reading order, the run itself first. */
  rows: { row: Row; depth: number }[];
  hidden: number;
}

const MAX_ROWS = 32;

function rowsOf(lines: LogLine[]): { root: Row | undefined; all: Row[] } {
  const scopes = new Map<number | undefined, Row>();
  const calls = new Map<number | undefined, Row>();
  const parents = new Map<Row, number | undefined>();
  let root: Row | undefined;
  const newRow = (kind: string, name: string, at: number): Row => ({ kind, name, at, attempts: [], anomalies: [] });

  for (const line of lines) {
    if (line.type === 'scope_start' || line.type === 'scope_end') {
      const row = entry(scopes, line.scope, () => newRow(line.kind, line.name, line.at));
      if (line.type === 'scope_end') Object.assign(row, { end: line.at + line.ms, result: line.result });
      if (line.scope === line.run) root = row;
      // A scope begins after its parent, so ids that say otherwise would make a loop.
      else parents.set(row, line.parent !== undefined && line.parent < line.scope ? line.parent : undefined);
    } else if (line.type === 'attempt') {
      const row = entry(calls, line.call, () => newRow('call', line.model, line.at - (line.delayMs ?? 0)));
      row.attempts.push(line);
      parents.set(row, line.scope);
    } else if (line.type === 'call') {
      const row = entry(calls, line.call, () => newRow('call', line.pool, line.at));
      Object.assign(row, { end: line.at + line.ms, result: line.outcome });
      parents.set(row, line.scope);
    }
  }
  for (const [row, id] of parents) row.parent = scopes.get(id) ?? root;
  for (const line of lines) {
    if (line.type === 'anomaly') (calls.get(line.call) ?? scopes.get(line.scope) ?? root)?.anomalies.push(line);
  }
  return { root, all: [...parents.keys()] };
}

function interest({ anomalies, attempts, result }: Row): number {
  const alarms = anomalies.filter(({ severity }) => severity !== 'info').length;
  return alarms * 100 + (result === 'ok' ? 0 : 10) + attempts.filter(({ outcome }) => isFailure(outcome)).length;
}

/** The rows of a run. Of a large one, those that went wrong or took longest, with the scopes above them. */
export function runRows(lines: LogLine[]): RunRows | undefined {
  const { root, all } = rowsOf(lines);
  if (!root) return undefined;
  const length = (row: Row) => (row.end ?? row.at) - row.at;
  const kept = new Set([root]);
  for (const row of all.toSorted((a, b) => interest(b) - interest(a) || length(b) - length(a))) {
    if (kept.size >= MAX_ROWS) break;
    const chain: Row[] = [];
    for (let link: Row | undefined = row; link && !kept.has(link); link = link.parent) chain.push(link);
    for (const link of chain.slice(-MAX_ROWS)) kept.add(link);
  }
  const byStart = [...kept].sort((a, b) => a.at - b.at);
  const walk = (row: Row, depth: number): RunRows['rows'] => [
    { row, depth },
    ...byStart.filter(({ parent }) => parent === row).flatMap((child) => walk(child, depth + 1)),
  ];
  return { rows: walk(root, 0), hidden: all.length + 1 - kept.size };
}
