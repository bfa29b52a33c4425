import { statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { analyse, type Analysis } from '../report/analyse.js';
import { groupBy, sum } from '../report/collections.js';
import { count } from '../report/format.js';
import { renderPage } from '../report/html/page.js';
import { readRuns } from '../report/html/read-runs.js';
import type { Report } from '../report/types.js';
import { reportText } from '../report/views/report-text.js';
import { Screen } from '../report/views/screen.js';
import type { ReportFlags } from './options.js';
import { jsonText, print, say } from './output.js';
import { withProgress } from './progress.js';
import { cannotWrite } from './writable.js';

interface Presentation extends ReportFlags {
  json?: boolean;
  stream: NodeJS.WriteStream;
  /** Picks the lines to report on, by their text. */
  wanted?: (text: string) => boolean;
}

async function writePage(page: string, files: string[], analysis: Analysis): Promise<void> {
  const logs = files.map((file) => ({ file, stats: statSync(file) }));
  const target = statSync(page, { throwIfNoEntry: false });
  if (target && logs.some(({ stats }) => stats.ino === target.ino && stats.dev === target.dev)) {
    throw new Error(`--html would overwrite the log ${page}. Name another file.`);
  }
  // A pipe cannot be read a second time.
  const rereadable = logs.filter(({ stats }) => stats.isFile()).map(({ file }) => file);
  const runs = await withProgress('Drawing', (onProgress) => readRuns(rereadable, analysis.worstRuns, onProgress));
  await writeFile(page, renderPage(analysis, runs)).catch((error: unknown) => {
    throw cannotWrite(page, 'page', error);
  });
  await say(`wrote ${page}`);
}

/** "2 null_result, 1 truncated_stream", or nothing if the gate passes. */
function gateFailures({ anomalies }: Report, gate: string[]): string {
  const failing = anomalies.filter(({ kind, severity }) => gate.includes(kind) || gate.includes(severity));
  const kinds = groupBy(failing, ({ kind }) => kind);
  return [...kinds].map(([kind, cases]) => `${count(sum(cases, (one) => one.count))} ${kind}`).join(', ');
}

/** Prints the report on some logs, and writes the page if one is asked for. Says whether `--fail-on` passed. */
export async function presentReport(files: string[], presentation: Presentation): Promise<boolean> {
  const { stream, json, html, failOn = [], price: prices, wanted } = presentation;
  const analysis = await withProgress('Reading', (onProgress) => analyse(files, { prices, wanted, onProgress }));
  await print(stream, json ? jsonText(analysis.report) : reportText(analysis.report, new Screen(stream)));
  if (html) await writePage(html, files, analysis);
  const failures = gateFailures(analysis.report, failOn);
  if (failures) await say(`--fail-on found ${failures}.`);
  return !failures;
}
