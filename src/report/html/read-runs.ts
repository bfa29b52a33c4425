import { readLogs } from '../log/read-logs.js';
import type { LogLine } from '../log/records.js';
import type { RunId } from '../tally/runs.js';

/** A page shows a few dozen rows of a run, so of a huge one this many lines of each sort are plenty. */
const MAX_LINES = 10_000;
const UNEVENTFUL = /"type":"scope_|"number":1,.*"outcome":"ok"|"outcome":"ok","attempts":1\b/;

export interface RunLines {
  lines: LogLine[];
  /** Some lines were passed over. */
  partial: boolean;
}

/** A second, quick pass over the logs, for the lines of a few runs. */
export async function readRuns(files: string[], ids: RunId[], onProgress?: (share: number) => void) {
  const runs = ids.map((id) => ({
    ...id,
    pattern: new RegExp(`"run": ?${id.run}\\b`),
    lines: [] as LogLine[],
    partial: false,
  }));

  function wanted(text: string): boolean {
    const run = runs.find(({ pattern, writer }) => pattern.test(text) && text.includes(writer));
    if (!run || run.lines.length < MAX_LINES) return run !== undefined;
    run.partial = true;
    if (text.includes(`"scope":${run.run},"kind"`)) return true;
    return run.lines.length < 2 * MAX_LINES && !UNEVENTFUL.test(text);
  }

  function add(line: LogLine): void {
    if ('run' in line) runs.find(({ writer, run }) => writer === line.writer && run === line.run)?.lines.push(line);
  }

  if (runs.length > 0) await readLogs(files, add, { wanted, onProgress });
  return runs.map(({ lines, partial }): RunLines => ({ lines: lines.sort((a, b) => a.seq - b.seq), partial }));
}
