import { byText, Column, entry, percentile } from '../collections.js';
import type { AnomalyRecord, Envelope, ScopeEndRecord, ScopeStartRecord } from '../log/records.js';
import type { PipelineReport } from '../types.js';

/** One run: an outermost scope and all beneath it. */
export interface RunId {
  writer: string;
  run: number;
}

interface Pipeline {
  started: number;
  failed: number;
  durations: Column<Float32Array>;
}

interface RankedRun extends RunId {
  trouble: number;
  ms: number;
}

interface WriterRuns {
  /** Only for runs that had any. */
  trouble: Map<number, number>;
  /** The start of each run with no end so far, or NaN for an end that came before its start. */
  unpaired: Map<number, number>;
  ended: number[];
  durations: number[];
}

const TROUBLE = { error: 100, failed: 100, unfinished: 100, warning: 1, info: 0 };

const newPipeline = (): Pipeline => ({ started: 0, failed: 0, durations: new Column(Float32Array) });
const newWriter = (): WriterRuns => ({ trouble: new Map(), unpaired: new Map(), ended: [], durations: [] });

function worseFirst(a: RankedRun, b: RankedRun): number {
  return b.trouble - a.trouble || b.ms - a.ms || byText(a.writer, b.writer) || a.run - b.run;
}

/** How long pipelines took, and which runs went worst. */
export class RunTally {
  readonly #pipelines = new Map<string, Pipeline>();
  readonly #writers = new Map<string, WriterRuns>();

  #blame({ writer, run }: Envelope & { run?: number }, trouble: number): void {
    if (run === undefined || trouble === 0) return;
    const runs = entry(this.#writers, writer, newWriter);
    runs.trouble.set(run, (runs.trouble.get(run) ?? 0) + trouble);
  }

  addStart({ writer, kind, name, run, scope, at }: Envelope & ScopeStartRecord): void {
    if (kind === 'pipeline') entry(this.#pipelines, name, newPipeline).started++;
    if (run !== scope) return;
    const { unpaired } = entry(this.#writers, writer, newWriter);
    if (!unpaired.delete(run)) unpaired.set(run, at);
  }

  addEnd(end: Envelope & ScopeEndRecord): void {
    const { kind, name, run, scope, ms, result } = end;
    // A run that the end of its process cut off has no duration of its own.
    if (kind === 'pipeline' && result !== 'interrupted') {
      const pipeline = entry(this.#pipelines, name, newPipeline);
      pipeline.durations.push(ms);
      if (result === 'error') pipeline.failed++;
    }
    if (run !== scope) return;
    const runs = entry(this.#writers, end.writer, newWriter);
    if (!runs.unpaired.delete(run)) runs.unpaired.set(run, NaN);
    runs.ended.push(run);
    runs.durations.push(ms);
    if (result === 'error') this.#blame(end, TROUBLE.failed);
    if (result === 'interrupted') this.#blame(end, TROUBLE.unfinished);
  }

  addAnomaly(anomaly: Envelope & AnomalyRecord): void {
    this.#blame(anomaly, TROUBLE[anomaly.severity]);
  }

  pipelines(): PipelineReport[] {
    return [...this.#pipelines]
      .map(([pipeline, { started, failed, durations }]) => {
        const sorted = durations.values().sort();
        const runs = Math.max(started, sorted.length);
        const times = { p50Ms: percentile(sorted, 0.5), p95Ms: percentile(sorted, 0.95) };
        return { pipeline, runs, failed, unfinished: runs - sorted.length, ...times };
      })
      .sort((a, b) => b.runs - a.runs || byText(a.pipeline, b.pipeline));
  }

  /** By their errors and warnings, then by their length. */
  worst(howMany: number, logEnd: number): RunId[] {
    let worst: RankedRun[] = [];
    for (const [writer, { trouble, unpaired, ended, durations }] of this.#writers) {
      const consider = (run: number, ms: number, extra: number) => {
        const ranked = { writer, run, ms, trouble: (trouble.get(run) ?? 0) + extra };
        if (worst.length === howMany && worseFirst(ranked, worst.at(-1)!) > 0) return;
        worst = [...worst, ranked].sort(worseFirst).slice(0, howMany);
      };
      ended.forEach((run, index) => consider(run, durations[index]!, 0));
      for (const [run, at] of unpaired) if (!Number.isNaN(at)) consider(run, logEnd - at, TROUBLE.unfinished);
    }
    return worst;
  }
}
