import { REMEDIES } from '../../detection/remedies.js';
import type { AnomalyKind, Severity } from '../../events/outcomes.js';
import { byText, Column, entry } from '../collections.js';
import { OTHERS } from '../format.js';
import type { AnomalyRecord } from '../log/records.js';
import type { AnomalyReport } from '../types.js';

const MAX_GROUPS = 10_000;

export const SEVERITY_RANKS: Record<Severity, number> = { error: 2, warning: 1, info: 0 };

/** When the errors or warnings of one kind happened in one pool, or in none. */
export interface AnomalyMarks {
  pool?: string;
  kind: string;
  severity: Severity;
  at: Column<Float64Array>;
}

interface Group {
  first: AnomalyRecord;
  lastAt: number;
  count: number;
}

function placeOf({ pipeline, agent, step, pool }: AnomalyRecord) {
  return { pipeline, agent, step, pool: (pipeline ?? agent ?? step) === undefined ? pool : undefined };
}

function groupKey(anomaly: AnomalyRecord): string {
  const { pipeline, agent, step, pool } = placeOf(anomaly);
  return `${anomaly.kind}\n${anomaly.severity}\n${pipeline}\n${agent}\n${step}\n${pool}\n${anomaly.cause?.class}`;
}

function toReport({ first, lastAt, count }: Group): AnomalyReport {
  const { kind, severity, cause, message } = first;
  const remedy = Object.hasOwn(REMEDIES, kind) ? REMEDIES[kind as AnomalyKind] : undefined;
  const times = { firstAt: new Date(first.at).toISOString(), lastAt: new Date(lastAt).toISOString() };
  return { kind, severity, count, ...placeOf(first), cause, message, remedy, ...times };
}

export class AnomalyTally {
  readonly #groups = new Map<string, Group>();
  readonly #marks = new Map<string, AnomalyMarks>();

  add(anomaly: AnomalyRecord): void {
    const { at, kind, severity, pool } = anomaly;
    if (this.#groups.size >= MAX_GROUPS && !this.#groups.has(groupKey(anomaly))) {
      anomaly = { ...anomaly, pipeline: undefined, agent: OTHERS, step: undefined };
    }
    const group = entry(this.#groups, groupKey(anomaly), () => ({ first: anomaly, lastAt: at, count: 0 }));
    group.count++;
    group.lastAt = Math.max(group.lastAt, at);
    if ((at - group.first.at || byText(anomaly.message, group.first.message)) < 0) group.first = anomaly;

    if (severity === 'info') return;
    const newMarks = () => ({ pool, kind, severity, at: new Column(Float64Array) });
    entry(this.#marks, `${kind}\n${severity}\n${pool}`, newMarks).at.push(at);
  }

  /** The worst first. */
  reports(): AnomalyReport[] {
    const rank = (group: Group) => SEVERITY_RANKS[group.first.severity];
    return [...this.#groups]
      .sort(([keyA, a], [keyB, b]) => rank(b) - rank(a) || b.count - a.count || byText(keyA, keyB))
      .map(([, group]) => toReport(group));
  }

  marks(): AnomalyMarks[] {
    return [...this.#marks].sort(([a], [b]) => byText(a, b)).map(([, marks]) => marks);
  }
}
