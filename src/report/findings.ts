import type { LimitKind } from '../events/outcomes.js';
import { groupBy, sum } from './collections.js';
import { count, counted, duration, NO_AGENT, per, percent, placeName } from './format.js';
import { SEVERITY_RANKS } from './tally/anomalies.js';
import { fullness, poolName } from './tally/pool.js';
import type { AnomalyReport, Finding, LimitUse, PoolReport, Report } from './types.js';

type Figures = Omit<Report, 'version' | 'findings'>;

/** Above this share of a limit, an ordinary burst meets it. */
export const SAFE_SHARE = 0.7;

const LIMIT_NAMES: Record<LimitKind, string> = {
  requests: 'request',
  tokens: 'token',
  input_tokens: 'input token',
  output_tokens: 'output token',
};

const MORE_ROOM = 'Pace the calls with RATEWATCH_PROTECT=1, or see what limit you need with `ratewatch plan`.';

const were = (howMany: number) => (howMany === 1 ? 'was' : 'were');

function useInWords(use: LimitUse & { limit: number }, name: string): string {
  const limit = `the ${name} ${LIMIT_NAMES[use.kind]} limit (${count(use.limit)} ${per(use.windowMs)})`;
  const peak = percent(fullness(use));
  if (use.topAgent === NO_AGENT) return `Calls used ${peak} of ${limit} at their peak.`;
  const own = `${use.topAgent} used ${percent(use.topAgentUse / use.limit)} of ${limit}`;
  return use.topAgentUse === use.peak ? `${own} at its peak.` : `${own}, and all agents together ${peak}.`;
}

function limitFinding(pool: PoolReport, name: string): Finding | undefined {
  const [use] = pool.limits;
  const refused = pool.rateLimited + pool.quotaExhausted;
  const refusals = `${count(refused)} of ${counted(pool.requests, 'request')}`;
  if (!use?.limit) {
    if (refused === 0) return undefined;
    const text = `${refusals} to ${name} ${were(refused)} refused, at a limit whose size the provider does not give.`;
    return { severity: 'warning', text, advice: `Add it under \`limits\` in ratewatch.yaml. ${MORE_ROOM}` };
  }
  const text = useInWords({ ...use, limit: use.limit }, name);
  const tight = fullness(use) >= SAFE_SHARE;
  if (refused === 0) return tight ? { severity: 'warning', text, advice: MORE_ROOM } : { severity: 'info', text };
  const elsewhere = 'This log alone did not fill the limit: look for others on the same account, or for another limit.';
  return {
    severity: 'warning',
    text: `${text} ${refusals} ${were(refused)} refused.`,
    advice: tight ? MORE_ROOM : elsewhere,
  };
}

function poolFindings(pools: PoolReport[]): Finding[] {
  const findings = pools.flatMap((pool): Finding[] => {
    const name = poolName(pool, pools);
    const limit = limitFinding(pool, name);
    if (pool.overloaded === 0) return limit ? [limit] : [];
    const text = `${name} was overloaded for ${count(pool.overloaded)} of ${counted(pool.requests, 'request')}.`;
    const advice = 'A higher limit will not help. Name another model under `fallbacks` in ratewatch.yaml.';
    return [...(limit ? [limit] : []), { severity: 'warning', text, advice }];
  });
  // Of the pools with room to spare, only the fullest is worth a line.
  const calm = findings.find((finding) => finding.severity === 'info');
  return findings.filter((finding) => finding.severity !== 'info' || finding === calm);
}

/** One for each kind, told by its most frequent case. Absorbed retries have a finding of their own. */
function anomalyFindings(anomalies: AnomalyReport[]): Finding[] {
  const alarms = anomalies.filter(({ severity }) => severity !== 'info');
  return [...groupBy(alarms, ({ kind }) => kind)].map(([kind, cases]) => {
    const { severity, message, remedy, count: here } = cases[0]!;
    const elsewhere = sum(cases, (anomaly) => anomaly.count) - here;
    const times = here + elsewhere > 1 ? ` ${counted(here + elsewhere, 'case')}${elsewhere > 0 ? ' in all' : ''}.` : '';
    const place = placeName(cases[0]!);
    return { severity, kind, text: `${place && `${place}: `}${message}.${times}`, advice: remedy };
  });
}

function retryFinding({ totals, agents }: Figures): Finding | undefined {
  if (totals.hiddenRetries === 0) return undefined;
  const most = agents.reduce((a, b) => (b.hiddenRetryMs > a.hiddenRetryMs ? b : a));
  const part = most.hiddenRetryMs === totals.hiddenRetryMs ? 'all' : duration(most.hiddenRetryMs);
  const where = most.agent === NO_AGENT ? '' : `, ${part} of it in ${most.agent}`;
  const retries = counted(totals.hiddenRetries, 'retry', 'retries');
  return {
    severity: 'warning',
    text: `${retries} that the app never saw cost ${duration(totals.hiddenRetryMs)} of waiting${where}.`,
  };
}

function failureFinding({ totals, agents }: Figures): Finding | undefined {
  if (totals.failedCalls === 0) return undefined;
  const most = agents.reduce((a, b) => (b.failedCalls > a.failedCalls ? b : a));
  const standsOut = most.agent !== NO_AGENT && most.failedCalls > totals.failedCalls / 2;
  const part = most.failedCalls === totals.failedCalls ? '' : `${count(most.failedCalls)} of them `;
  const where = standsOut ? `${part && ','} ${part}in ${most.agent}` : '';
  const failures = `${count(totals.failedCalls)} of ${counted(totals.calls, 'call')}`;
  const text = `${failures} failed or ${were(totals.failedCalls)} cut short${where}.`;
  return { severity: 'error', text };
}

function unfinishedFindings({ pipelines, openCalls }: Figures): Finding[] {
  const calls = openCalls.map(
    ({ model, agent, count }) => `${counted(count, 'call')} to ${model}${agent ? ` in ${agent}` : ''}`,
  );
  const runs = pipelines
    .filter(({ unfinished }) => unfinished > 0)
    .map(({ pipeline, unfinished }) => `${counted(unfinished, 'run')} of ${pipeline}`);
  return [...calls.slice(0, 3), ...runs.slice(0, 3)].map((what) => {
    return { severity: 'info', text: `${what} had not finished when the log ended.` };
  });
}

/** What matters in a report, in plain words, the worst first. */
export function findingsOf(figures: Figures): Finding[] {
  const unfinished = unfinishedFindings(figures);
  const findings = [
    ...unfinished,
    ...anomalyFindings(figures.anomalies).filter(({ severity }) => severity === 'error'),
    failureFinding(figures),
    ...poolFindings(figures.pools),
    retryFinding(figures),
    ...anomalyFindings(figures.anomalies).filter(({ severity }) => severity !== 'error'),
  ].filter((finding) => finding !== undefined);
  if (figures.totals.requests > 0 && unfinished.length === 0 && findings.every(({ severity }) => severity === 'info')) {
    findings.unshift({ severity: 'info', text: 'No call failed, met a limit or raised a warning.' });
  }
  return findings.sort((a, b) => SEVERITY_RANKS[b.severity] - SEVERITY_RANKS[a.severity]);
}
