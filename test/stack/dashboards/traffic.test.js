import { expect, onTestFinished, test } from 'vitest';
import { startSink } from '#support/otlp-sink.js';
import { datadogUses, readGenerated } from '../../dashboards/support.js';
import { startFleet } from './fleet.js';
import { startCollector, startPrometheus, waitUntil } from './servers.js';

const { grafana, panels } = readGenerated();
const ALL = { service: '.*', provider: '.*', model: '.*', agent: '.*', __interval: '1m', __range: '3600s' };

const EXPECTED_ALERTS = [
  'RatewatchTokenLimitNear warning gpt-hot',
  // At 95%, and yet it does not page.
  'RatewatchTokenLimitNear warning gpt-paced',
  'RatewatchRetrySpike warning crawler',
  'RatewatchEmptyResponses warning extractor',
  'RatewatchSilentFailure warning extractor',
  'RatewatchLimitUnknown info gemini-blind',
  'RatewatchDailyQuotaNear warning gemini-daily',
  'RatewatchDeadLetters warning publish',
  'RatewatchSilentFailure critical gpt-spent',
  'RatewatchSilentFailure warning publisher',
];
/** These are right too, but whether they fire before the test ends is a matter of timing. */
const POSSIBLE_ALERTS = ['RatewatchTokenLimitNear warning gpt-sparse', 'RatewatchSilentFailure critical nulls'];

const modelOf = (pool) => /(gpt|gemini|claude)-\w+/.exec(pool)?.[0];

function nameOf({ alertname, severity, ratewatch_pool, gen_ai_agent_name, ratewatch_pipeline_name, job }) {
  return `${alertname} ${severity} ${modelOf(ratewatch_pool) ?? gen_ai_agent_name ?? ratewatch_pipeline_name ?? job}`;
}

/** Fills in the variables, as Grafana does. */
const filled = (expr, filters) => expr.replace(/\$(\w+)/g, (_, name) => ({ ...ALL, ...filters })[name]);
const queryOf = (title, filters) => filled(panels.find((panel) => panel.title === title).targets[0].expr, filters);

async function shown(prometheus, title, label, filters) {
  const series = await prometheus.query(queryOf(title, filters));
  return Object.fromEntries(series.map((labels) => [labels[label], labels.value]));
}

/** The panels with a query that gives no number, when asked as Grafana asks. */
async function emptyPanels(prometheus) {
  const end = Date.now() / 1000;
  const empty = [];
  for (const { title, targets } of panels) {
    for (const { expr, instant } of targets) {
      const form = { query: filled(expr), ...(!instant && { start: end - 3600, end, step: 60 }) };
      const { result } = await prometheus.api(instant ? 'query' : 'query_range', form);
      const points = result.flatMap(({ value, values = [value] }) => values);
      if (!points.some(([, number]) => Number.isFinite(Number(number)))) empty.push(title);
    }
  }
  return empty;
}

async function expectAlerts(prometheus) {
  // Every alert that has fired at any time, so that a false alarm cannot pass unseen.
  const fired = async () => (await prometheus.query('count_over_time(ALERTS{alertstate="firing"}[1h])')).map(nameOf);
  await waitUntil(async () => {
    const names = await fired();
    return EXPECTED_ALERTS.every((name) => names.includes(name));
  }, 330);
  const certain = (await fired()).filter((name) => !POSSIBLE_ALERTS.includes(name));
  expect.soft(new Set(certain)).toEqual(new Set(EXPECTED_ALERTS));

  const { alerts } = await prometheus.api('alerts');
  const { annotations } = alerts.find(({ labels }) => nameOf(labels) === EXPECTED_ALERTS[0]);
  expect
    .soft(annotations.description)
    .toMatch(/^Pool \S*gpt-hot\S* is using 7\d(\.\d+)?% of its limit on tokens per minute/);
  const { groups } = await prometheus.api('rules');
  expect.soft(groups.flatMap(({ rules }) => rules).filter(({ health }) => health !== 'ok')).toEqual([]);
}

/** A median passes over a late point. The window is short, as a first export holds more than its interval. */
async function expectLoads(prometheus, loads) {
  const series = await prometheus.query(`quantile_over_time(0.5, (${queryOf('TPM limit used, by pool')})[40s:5s])`);
  const medians = Object.fromEntries(series.map(({ ratewatch_pool, value }) => [modelOf(ratewatch_pool), value]));
  for (const [model, load] of Object.entries(loads)) expect.soft(medians[model], model).toBeCloseTo(load, 1);
}

async function expectFilters(prometheus) {
  for (const { name, query } of grafana.templating.list.filter(({ type }) => type === 'query')) {
    const [, metric, label] = /^label_values\((\w+), (\w+)\)$/.exec(query);
    expect.soft((await prometheus.api(`label/${label}/values?match[]=${metric}`)).length, name).toBeGreaterThan(2);
  }
  const agents = async (filters) =>
    Object.keys(await shown(prometheus, 'TPM by agent', 'gen_ai_agent_name', filters)).toSorted();
  expect.soft(await agents({ service: 'healthy' })).toEqual(['editor', 'writer']);
  expect.soft(await agents({ provider: 'anthropic' })).toEqual(['editor']);
  expect.soft(await agents({ model: 'gpt-hot' })).toEqual(['critic', 'researcher']);
  // One agent's pool is shown with the load of all who share it.
  const pools = await shown(prometheus, 'TPM limit used, by pool', 'ratewatch_pool', { agent: 'critic' });
  expect.soft(Object.values(pools)).toEqual([expect.closeTo(0.75, 1)]);
  const shares = await shown(prometheus, 'TPM limit used, by agent', 'gen_ai_agent_name', { service: 'hot' });
  expect.soft(shares).toEqual({ critic: expect.closeTo(0.25, 1), researcher: expect.closeTo(0.5, 1) });
}

/** The metrics of the Datadog files that never arrived with all the tags that a query names. */
async function missingForDatadog(prometheus) {
  const missing = [];
  for (const { metric, tags } of datadogUses()) {
    const present = tags.map((tag) => `${tag === 'service' ? 'job' : tag}!=""`);
    const selector = `{__name__=~"${metric}(_seconds)?(_total|_count)?", ${present}}`.replaceAll('.', '_');
    if ((await prometheus.query(selector)).length === 0) missing.push(`${metric} ${tags}`);
  }
  return missing;
}

// One test, because the rules run in real time and its checks share four minutes of traffic.
test("a fleet's traffic fills every panel and fires the right alerts", { timeout: 600_000 }, async () => {
  const traces = await startSink();
  onTestFinished(traces.close);
  const collector = await startCollector('otel-collector.yaml', { TRACES_ENDPOINT: traces.url });
  const prometheus = await startPrometheus(collector.scrapeTarget);
  const onceAMinute = await startPrometheus(collector.scrapeTarget, '1m');
  const fleet = await startFleet(collector.env);

  await expectAlerts(prometheus);
  expect.soft(Object.keys(fleet.simulator.totals('gpt-hot').statuses), 'no 429 yet').toEqual(['200']);
  await expectLoads(prometheus, { 'gpt-hot': 0.75, 'gpt-warm': 0.6, 'gpt-sparse': 0.75, 'gpt-paced': 0.95 });
  await expectFilters(prometheus);
  expect.soft(await emptyPanels(prometheus)).toEqual([]);
  expect.soft(await missingForDatadog(prometheus)).toEqual([]);

  await expectLoads(onceAMinute, { 'gpt-hot': 0.75 });
  expect.soft(await emptyPanels(onceAMinute)).toEqual([]);
  expect.soft((await onceAMinute.query('ALERTS')).map(nameOf)).toContain(EXPECTED_ALERTS[0]);

  for (const { code, stderr } of await fleet.stop()) expect.soft(code, stderr).toBe(0);
  const tokens = () => shown(prometheus, 'Tokens in the last day, by agent', 'gen_ai_agent_name');
  await expect.poll(tokens, { timeout: 60_000, interval: 1000 }).toEqual(fleet.tokensServedByAgent());
  expect(traces.spansNamed('chat gpt-hot')).toHaveLength(fleet.simulator.totals('gpt-hot').requests);
  expect(collector.log()).not.toMatch(/\t(warn|error)\t/);
});
