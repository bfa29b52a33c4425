// A real Collector and a real Prometheus, with every listener on a free loopback port.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse, stringify } from 'yaml';
import { freePort } from '#support/redis-server.js';
import { ROOT } from '#support/run-app.js';

export const COLLECTOR = execFileSync(process.execPath, [join(ROOT, 'scripts/build-collector.js')], {
  encoding: 'utf8',
}).trim();

const freeAddress = async () => `127.0.0.1:${await freePort()}`;

/** Starts a server, and waits for it to log that it is ready. */
async function serve(command, args, env, readyLine) {
  const child = spawn(command, args, { env: { PATH: process.env.PATH, ...env }, stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  await new Promise((resolve, reject) => {
    child.stderr.setEncoding('utf8').on('data', (chunk) => (log += chunk).includes(readyLine) && resolve());
    child.on('error', reject).on('close', () => reject(new Error(`${command} did not start:\n${log}`)));
  });
  return {
    log: () => log,
    async stop() {
      if (child.kill('SIGKILL')) await once(child, 'close');
    },
  };
}

/** Runs a shipped configuration as it is, but for its ports. `env` must name every endpoint that it exports to. */
export async function startCollector(file, env) {
  const config = join(ROOT, file);
  const otlp = await freeAddress();
  const scrapeTarget = await freeAddress();
  const settings = {
    'receivers.otlp.protocols.http.endpoint': otlp,
    'receivers.otlp.protocols.grpc.endpoint': await freeAddress(),
    'service.telemetry.metrics.level': 'none',
    ...(parse(readFileSync(config, 'utf8')).exporters.prometheus && { 'exporters.prometheus.endpoint': scrapeTarget }),
  };
  const flags = Object.entries(settings).map(([key, value]) => `--set=${key}=${value}`);
  const server = await serve(COLLECTOR, ['--config', config, ...flags], env, 'Everything is ready');
  return { ...server, scrapeTarget, env: { OTEL_EXPORTER_OTLP_ENDPOINT: `http://${otlp}` } };
}

/** Runs Prometheus as the Compose file sets it up. With no `scrapeTarget`, it only evaluates the rules. */
export async function startPrometheus({
  scrapeTarget,
  scrapeInterval,
  rules = join(ROOT, 'dashboards/prometheus/rules.yaml'),
}) {
  const folder = mkdtempSync(join(tmpdir(), 'ratewatch-prometheus-'));
  const config = parse(readFileSync(join(ROOT, 'collector/compose/prometheus.yaml'), 'utf8'));
  config.rule_files = [rules];
  config.global.scrape_interval = scrapeInterval ?? config.global.scrape_interval;
  config.scrape_configs[0].static_configs = scrapeTarget ? [{ targets: [scrapeTarget] }] : [];
  writeFileSync(join(folder, 'prometheus.yaml'), stringify(config));
  const address = await freeAddress();
  const flags = [
    `--config.file=${folder}/prometheus.yaml`,
    `--storage.tsdb.path=${folder}/data`,
    `--web.listen-address=${address}`,
  ];
  const server = await serve('prometheus', flags, {}, 'Server is ready');

  async function api(path, form) {
    const init = form && { method: 'POST', body: new URLSearchParams(form) };
    const { data, error } = await (await fetch(`http://${address}/api/v1/${path}`, init)).json();
    if (error) throw new Error(`${error}\n${form?.query}`);
    return data;
  }

  return {
    api,
    /** The labels and the value of each series, now or at a time in seconds. */
    async query(query, time) {
      const { result } = await api('query', { query, ...(time && { time }) });
      return result.map(({ metric, value }) => ({ ...metric, value: Number(value[1]) }));
    },
    async firing() {
      return (await api('alerts')).alerts.filter(({ state }) => state === 'firing');
    },
    async stop() {
      await server.stop();
      rmSync(folder, { recursive: true });
    },
  };
}

/** Asks each second until `check` holds. It gives up quietly, so that the assertions after it say what is missing. */
export async function waitUntil(check, seconds) {
  for (let left = seconds; left > 0 && !(await check()); left--) await sleep(1000);
}
