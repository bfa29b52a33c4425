import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startSink } from '#support/otlp-sink.js';
import { ROOT, runApp } from '#support/run-app.js';
import { simulatorForTest } from '#support/simulator.js';
import { COLLECTOR, startCollector, waitUntil } from './servers.js';

const WAIT = { timeout: 30_000 };
const cloudEnv = (url) => ({
  GRAFANA_CLOUD_OTLP_ENDPOINT: `${url}/otlp`,
  GRAFANA_CLOUD_INSTANCE_ID: '123456',
  GRAFANA_CLOUD_TOKEN: 'glc_test=',
});
const datadogEnv = (url) => ({ DD_OTLP_ENDPOINT: url, DD_API_KEY: '0123456789e012345678901234567890' });

/** Ten agents call three models, twice, with an export after each round. */
const APP = `
  import { agent, flush, pipeline } from 'ratewatch';
  import { connect } from '#support/clients.js';
  const client = await connect('openai', { urls: JSON.parse(process.argv[2]) });
  for (let round = 0; round < 2; round++) {
    await Promise.all(Array.from({ length: 30 }, (_, index) => {
      const ask = () => client.ask({ model: 'gpt-' + (index % 3), stream: round === 1 });
      return pipeline('ingest', () => agent('agent-' + (index % 10), ask));
    }));
    await flush();
  }`;

/** Runs the app through a shipped configuration, whose every exporter `envOf` points at a local receiver. */
async function runThrough(file, envOf, { flags, holdUntil } = {}) {
  const sink = await startSink();
  onTestFinished(sink.close);
  const collector = await startCollector(file, envOf(sink.url), flags);
  const held = holdUntil?.(collector);
  const simulator = await simulatorForTest({ limits: { rpm: 1000, tpm: 1e6 }, reply: { hold: held } });
  const env = { ...collector.env, OTEL_METRIC_EXPORT_INTERVAL: '1000' };
  const { code, stderr } = await runApp({ source: APP, args: [JSON.stringify(simulator.urls)], env });
  expect(code, stderr).toBe(0);
  await expect.poll(() => sink.spansNamed('POST').length, WAIT).toBe(60);
  const { inputTokens, outputTokens } = simulator.totals();
  return { sink, collector, tokens: inputTokens + outputTokens };
}

const distinct = (items, pick) => [...new Set(items.map(pick))].toSorted();
const temporalities = (sink) =>
  distinct(
    sink.points().filter(({ type }) => type !== 'gauge'),
    (point) => point.temporality,
  );

test.each([
  ['otel-collector.yaml', {}],
  ['collector/grafana-cloud.yaml', cloudEnv('http://127.0.0.1:1')],
  ['collector/datadog.yaml', datadogEnv('http://127.0.0.1:1')],
])('the Collector finds %s valid', (file, env) => {
  const { status, stderr } = spawnSync(COLLECTOR, ['validate', '--config', join(ROOT, file)], {
    env,
    encoding: 'utf8',
  });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
});

test('the Grafana Cloud variant sends cumulative metrics and traces with basic authentication', async () => {
  const { sink, tokens } = await runThrough('collector/grafana-cloud.yaml', cloudEnv);
  await expect.poll(() => sink.total('ratewatch.tokens'), WAIT).toBe(tokens);
  expect(temporalities(sink)).toEqual(['cumulative']);
  expect(distinct(sink.requests, ({ path }) => path)).toEqual(['/otlp/v1/metrics', '/otlp/v1/traces']);
  for (const { headers } of sink.requests) {
    expect(headers).toMatchObject({
      authorization: `Basic ${btoa('123456:glc_test=')}`,
      'content-type': 'application/x-protobuf',
    });
  }
});

test('the Datadog variant sends deltas that add up, from the first point on, with its headers', async () => {
  const { sink, tokens } = await runThrough('collector/datadog.yaml', datadogEnv);
  await expect.poll(() => sink.total('ratewatch.tokens'), WAIT).toBe(tokens);
  expect(temporalities(sink)).toEqual(['delta']);
  expect(distinct(sink.requests, ({ path }) => path)).toEqual(['/v1/metrics', '/v1/traces']);
  for (const { path, headers, body } of sink.requests) {
    expect(headers['dd-api-key']).toBe(datadogEnv().DD_API_KEY);
    if (path === '/v1/traces') {
      expect(headers['dd-otlp-source']).toBe('llmobs');
    } else {
      expect(JSON.parse(headers['dd-otel-metric-config']).resource_attributes_as_tags).toBe(true);
      expect(body.length).toBeLessThan(500_000);
    }
  }
});

describe('the series of a process with 10 agents and 3 models', () => {
  const docs = readFileSync(join(ROOT, 'docs/dashboards.md'), 'utf8');
  const stated = (pattern) => Number(pattern.exec(docs)[1]);

  async function count({ scrapeTarget }, prefix) {
    const text = await (await fetch(`http://${scrapeTarget}/metrics`)).text();
    const lines = text.split('\n').filter((line) => line.startsWith(prefix));
    // A call that is sampled before the first answer has named the account is in a pool without one. It counts once.
    return new Set(lines.map((line) => line.replace(/ratewatch_pool="[^"]*"| \S+$/g, ''))).size;
  }

  async function expectSeries(flags, expected) {
    // Calls in flight are sampled, so the answers wait until every pair has been seen.
    const holdUntil = (collector) =>
      waitUntil(async () => (await count(collector, 'ratewatch_calls_active')) === 30, 60);
    const { collector } = await runThrough('otel-collector.yaml', (url) => ({ TRACES_ENDPOINT: url }), {
      flags,
      holdUntil,
    });
    const counts = () => Promise.all(['ratewatch_', 'gen_ai_'].map((prefix) => count(collector, prefix)));
    await expect.poll(counts, WAIT).toEqual(expected);
  }

  test('are as many as the docs say', async () => {
    await expectSeries([], [stated(/`ratewatch_\*` \| (\d+)/), stated(/`gen_ai_\*` \| (\d+)/)]);
  });

  test("are cut by the docs' filter", async () => {
    const filter = /```yaml\n(processors:.*?)```/s.exec(docs)[1];
    await expectSeries([`--config=yaml:${filter}`], [stated(/leaves (\d+) series/), 0]);
  });
});
