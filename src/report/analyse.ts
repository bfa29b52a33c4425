import { byText, entry } from './collections.js';
import { findingsOf } from './findings.js';
import { readLogs, type ReadOptions } from './log/read-logs.js';
import type { LogLine, ProtectionRecord } from './log/records.js';
import type { OwnPrice } from './prices.js';
import { type AnomalyMarks, AnomalyTally } from './tally/anomalies.js';
import { createNameCaps } from './tally/names.js';
import { OpenCallTally } from './tally/open-calls.js';
import { fullness, type PoolDetail, PoolTally } from './tally/pool.js';
import { type RunId, RunTally } from './tally/runs.js';
import { SpendingTally } from './tally/spending.js';
import type { PoolReport, ProtectionReport, Report } from './types.js';

const WORST_RUNS = 3;

export interface AnalysisOptions extends ReadOptions {
  prices?: ReadonlyMap<string, OwnPrice>;
}

/** A report, and the detail behind it that only the page shows. */
export interface Analysis {
  report: Report;
  pools: PoolDetail[];
  marks: AnomalyMarks[];
  worstRuns: RunId[];
}

function addProtection(actions: Map<string, ProtectionReport>, record: ProtectionRecord): void {
  const { action, waitedMs = 0 } = record;
  const shadow = record.shadow === true;
  const tally = entry(actions, `${action} ${shadow}`, () => ({ action, shadow, count: 0, waitedMs: 0 }));
  tally.count++;
  tally.waitedMs += waitedMs;
}

function tighterFirst(a: PoolReport, b: PoolReport): number {
  const refused = (pool: PoolReport) => pool.rateLimited + pool.quotaExhausted;
  const byUse = fullness(b.limits[0]) - fullness(a.limits[0]) || b.requests - a.requests;
  return refused(b) - refused(a) || byUse || byText(a.pool, b.pool);
}

/** Reads the logs once. The result does not depend on the order of their lines. */
export async function analyse(files: string[], options: AnalysisOptions = {}): Promise<Analysis> {
  const capNames = createNameCaps();
  const spending = new SpendingTally(options.prices ?? new Map());
  const poolTallies = new Map<string, PoolTally>();
  const runs = new RunTally();
  const anomalies = new AnomalyTally();
  const openCalls = new OpenCallTally();
  const protection = new Map<string, ProtectionReport>();
  let [from, to, dropped] = [Infinity, -Infinity, 0];

  function add(line: LogLine): void {
    capNames(line);
    from = Math.min(from, line.at);
    to = Math.max(to, line.at);
    switch (line.type) {
      case 'attempt':
        to = Math.max(to, line.at + line.ms);
        spending.addAttempt(line);
        return entry(poolTallies, line.pool, () => new PoolTally()).add(line);
      case 'call':
        to = Math.max(to, line.at + line.ms);
        return spending.addCall(line);
      case 'scope_start':
        return runs.addStart(line);
      case 'scope_end':
        to = Math.max(to, line.at + line.ms);
        return runs.addEnd(line);
      case 'anomaly':
        runs.addAnomaly(line);
        return anomalies.add(line);
      case 'protection':
        return addProtection(protection, line);
      case 'open_calls':
        return openCalls.add(line);
      case 'dropped':
        dropped += line.count;
    }
  }

  const counts = await readLogs(files, add, options);
  const pools = [...poolTallies]
    .map(([pool, tally]) => tally.finish(pool))
    .sort((a, b) => tighterFirst(a.report, b.report));
  const period = counts.lines > 0 ? { from: new Date(from).toISOString(), to: new Date(to).toISOString() } : {};
  const figures = {
    totals: spending.totals(),
    agents: spending.agents(),
    models: spending.models(),
    pools: pools.map((pool) => pool.report),
    pipelines: runs.pipelines(),
    anomalies: anomalies.reports(),
    protection: [...protection].sort(([a], [b]) => byText(a, b)).map(([, tally]) => tally),
    openCalls: openCalls.reports(),
    log: { ...counts, dropped },
  };
  const report: Report = { version: 1, ...period, findings: findingsOf(figures), ...figures };
  return { report, pools, marks: anomalies.marks(), worstRuns: runs.worst(WORST_RUNS, to) };
}
