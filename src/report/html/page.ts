import type { Analysis } from '../analyse.js';
import { count, counted, duration, percent } from '../format.js';
import { fullness } from '../tally/pool.js';
import { tokensOf } from '../tally/spending.js';
import type { Finding, Report } from '../types.js';
import { cost, gapsOf, limitName, NO_CALLS, periodOf, type Table, tablesOf } from '../views/tables.js';
import { compact } from './axes.js';
import { limitChart } from './limit-chart.js';
import { Markup, markup } from './markup.js';
import type { RunLines } from './read-runs.js';
import { AGENT_COLOURS, STYLES } from './styles.js';
import { waterfall } from './waterfall.js';

const MAX_CHARTS = 8;
const MAX_FINDINGS = 30;
/** A pool's fullest limit always gets a chart, and another does from this share on. */
const WORTH_A_CHART = 0.7;

function tiles({ totals, pools }: Report): Markup {
  const [fullest] = pools.flatMap(({ limits }) => limits).sort((a, b) => fullness(b) - fullness(a));
  const about = totals.estimatedTokens > 0 ? '~' : '';
  const counts = totals.inputTokens !== undefined || totals.outputTokens !== undefined;
  const tile = (label: string, value: string, detail: string) =>
    markup`<div><dt>${label}</dt><dd>${value}</dd><dd class="detail">${detail}</dd></div>`;
  return markup`<dl class="tiles">
    ${tile('Calls', count(totals.calls), `${count(totals.failedCalls)} failed or cut`)}
    ${tile('Requests limited', percent(totals.limited / (totals.requests || 1)), `${count(totals.limited)} of ${count(totals.requests)}`)}
    ${fullest?.limit ? tile('Peak of a limit', percent(fullness(fullest)), limitName(fullest)) : tile('Peak of a limit', '?', 'no limit is known')}
    ${tile('Lost to hidden retries', duration(totals.hiddenRetryMs), counted(totals.hiddenRetries, 'retry', 'retries'))}
    ${tile('Tokens', counts ? about + compact(tokensOf(totals)) : '?', `cost ${cost(totals)}`)}
  </dl>`;
}

/** Backticks in our own advice mark code. */
function withCode(text: string): (Markup | string)[] {
  return text.split('`').map((part, index) => (index % 2 === 1 ? markup`<code>${part}</code>` : part));
}

function findingItem({ severity, text, advice }: Finding): Markup {
  return markup`<li><span class="tag ${severity}">${severity}</span>
    <div><p>${text}</p>${advice && markup`<p class="note">${withCode(advice)}</p>`}</div></li>`;
}

function charts({ report, pools, marks }: Analysis): Markup[] {
  const from = Date.parse(report.from!);
  const to = Math.max(from + 1, Date.parse(report.to!));
  const agents = report.agents.slice(0, AGENT_COLOURS).map(({ agent }) => agent);
  return pools
    .flatMap((pool) => {
      const worthy = pool.report.limits.filter((use, index) => index === 0 || fullness(use) >= WORTH_A_CHART);
      return worthy.map((use) => ({ pool, use }));
    })
    .slice(0, MAX_CHARTS)
    .map(({ pool, use }) => limitChart(pool, use, { from, to, agents, marks }));
}

function section(title: string, parts: Markup[], note?: string): Markup | false {
  const closing = note && markup`<p class="note">${note}</p>`;
  return parts.length > 0 && markup`<section><h2>${title}</h2>${parts}${closing}</section>`;
}

function tableSection({ title, heads, rows, note }: Table): Markup | false {
  const align = (column: number) => (heads[column]!.startsWith('>') ? 'number' : 'text');
  const head = heads.map((text, column) => markup`<th class="${align(column)}">${text.replace(/^>/, '')}</th>`);
  const body = rows.map(
    (row) => markup`<tr>${row.map((text, column) => markup`<td class="${align(column)}">${text}</td>`)}</tr>`,
  );
  const table = markup`<div class="card scroll"><table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
  return section(title, [table], note);
}

/** One file with no script and nothing to fetch, so it opens offline and survives being attached to a ticket. */
export function renderPage(analysis: Analysis, runs: RunLines[]): string {
  const { report } = analysis;
  const findings = report.findings.slice(0, MAX_FINDINGS).map(findingItem);
  const waterfalls = runs.flatMap((run) => waterfall(run, Date.parse(report.to!)) ?? []);
  return markup`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta name="viewport" content="width=device-width,initial-scale=1">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
    <link rel="icon" href="data:,"><title>LLM calls ${periodOf(report)}</title><style>${new Markup(STYLES)}</style></head>
    <body><main>
    <header><h1>LLM calls and rate limits</h1><p>${periodOf(report)}</p></header>
    ${report.totals.calls + report.totals.requests > 0 ? tiles(report) : markup`<p>${NO_CALLS}</p>`}
    ${section('Findings', findings.length > 0 ? [markup`<ol class="card findings">${findings}</ol>`] : [])}
    ${section('Use against the limits', charts(analysis), "Each point is the use in the limit's window up to that moment. Times are UTC.")}
    ${section('The worst runs', waterfalls)}
    ${tablesOf(report).map(tableSection)}
    <footer class="note">${gapsOf(report.log).join(' ')} Made by ratewatch. It holds no prompts, answers or keys.</footer>
    </main></body></html>
  `.text;
}
