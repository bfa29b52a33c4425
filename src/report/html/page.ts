import type { Analysis } from '../analyse.js';
import { SAFE_SHARE } from '../findings.js';
import { count, counted, duration, percent } from '../format.js';
import { fullness, type PoolDetail, poolName } from '../tally/pool.js';
import { estimatedTokensOf, tokensOf } from '../tally/spending.js';
import type { Finding, Report } from '../types.js';
import { cost, gapsOf, limitName, NO_CALLS, overLimitNote, periodOf, type Table, tablesOf } from '../views/tables.js';
import { compact } from './axes.js';
import { limitChart } from './limit-chart.js';
import { Markup, markup } from './markup.js';
import type { RunLines } from './read-runs.js';
import { AGENT_COLOURS, STYLES } from './styles.js';
import { waterfall } from './waterfall.js';

const MAX_CHARTS = 8;
const MAX_FINDINGS = 30;
/** Below this share of its fullest limit, a pool that refused nothing would make a flat line. */
const WORTH_A_CHART = 0.2;

function tiles({ totals, pools }: Report): Markup {
  const [fullest] = pools.flatMap(({ limits }) => limits).sort((a, b) => fullness(b) - fullness(a));
  const about = estimatedTokensOf(totals) > 0 ? '~' : '';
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

function findingItem({ severity, text, advice, kind }: Finding): Markup {
  return markup`<li><span class="tag ${severity}">${severity}</span>
    <div><p>${text} ${kind && markup`<code class="note">${kind}</code>`}</p>${advice && markup`<p class="note">${withCode(advice)}</p>`}</div></li>`;
}

function charts({ report, pools, marks }: Analysis): Markup[] {
  const from = Date.parse(report.from!);
  const to = Math.max(from + 1, Date.parse(report.to!));
  const agents = report.agents.slice(0, AGENT_COLOURS).map(({ agent }) => agent);
  const isEventful = ({ limitedAt, report: { limits } }: PoolDetail) =>
    limitedAt.length > 0 || !limits[0]?.limit || fullness(limits[0]) >= WORTH_A_CHART;
  return pools
    .filter((pool, index) => index === 0 || isEventful(pool))
    .flatMap((pool) => {
      const worthy = pool.report.limits.filter((use, index) => index === 0 || fullness(use) >= SAFE_SHARE);
      return worthy.map((use) => ({ pool, use }));
    })
    .slice(0, MAX_CHARTS)
    .map(({ pool, use }) => limitChart(poolName(pool.report, report.pools), pool, use, { from, to, agents, marks }));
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
  const chartNote = `Use over the window before each moment, in UTC. ${overLimitNote(report.pools)}`;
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
    ${section('Use against the limits', charts(analysis), chartNote)}
    ${section('The worst runs', waterfalls)}
    ${tablesOf(report).map(tableSection)}
    <footer class="note">${gapsOf(report.log).join(' ')} Made by ratewatch. It holds no prompts, answers or keys.</footer>
    </main></body></html>
  `.text;
}
