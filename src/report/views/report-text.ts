import type { Severity } from '../../events/outcomes.js';
import { counted } from '../format.js';
import type { Report } from '../types.js';
import { blocks, type Screen, type Style } from './screen.js';
import { gapsOf, NO_CALLS, periodOf, tablesOf } from './tables.js';

const MAX_FINDINGS = 20;
const STYLES: Record<Severity, Style> = { error: 'red', warning: 'yellow', info: 'cyan' };

export function reportText(report: Report, screen: Screen): string {
  const { totals, findings } = report;
  const title =
    totals.calls + totals.requests === 0
      ? NO_CALLS
      : `${counted(totals.calls, 'LLM call')} in ${counted(totals.requests, 'request')}, ${periodOf(report)}`;
  const lines = findings
    .slice(0, MAX_FINDINGS)
    .map(({ severity, kind, text, advice }) =>
      screen.labelled(severity, STYLES[severity], kind ? `${text} [${kind}]` : text, advice),
    );
  if (findings.length > MAX_FINDINGS) lines.push(`  ${findings.length - MAX_FINDINGS} more are in --json.`);
  return blocks(
    screen.paint('bold', title),
    lines.join('\n'),
    ...tablesOf(report).map((table) => screen.table(table)),
    gapsOf(report.log).join('\n'),
  );
}
