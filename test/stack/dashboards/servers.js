// A real Collector and a real Prometheus, with every listener on a free loopback port.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { parse, stringify } from 'yaml';
import { freePort } from '#support/redis-server.js';
import { ROOT, scratchFolder } from '#support/run-app.js';

export const COLLECTOR = execFileSync(process.execPath, [join(ROOT, 'scripts/build-collector.js')], {
  encoding: 'utf8',
}).trim();

const freeAddress = async () => `127.0.0.1:${await freePort()}`;

/** Starts a server for the running test, and waits for it to log that it is ready. */
async function serve(command, args, env, readyLine) {
  const child = spawn(command, args, { env: { PATH: process.env.PATH, ...env }, stdio: ['ignore', 'ignore', 'pipe'] });
  onTestFinished(() => child.kill('SIGKILL') && once(child, 'close'));
  let log = '';
  await new Promise((resolve, reject) => {
    child.stderr.setEncoding('utf8').on('data', (chunk) => (log += chunk).includes(readyLine) && resolve());
    child.on('error', reject).on('close', () => reject(new Error(`${command} did not start:\n${log}`)));
  });
  return { log: () => log };
}

/** Runs a shipped configuration as it is, but for its ports. `env` must name every endpoint that it exports to. */
export async function startCollector(file, env, moreFlags = []) {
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
  const server = await serve(COLLECTOR, ['--config', config, ...moreFlags, ...flags], env, 'Everything is ready');
  return { ...server, scrapeTarget, env: { OTEL_EXPORTER_OTLP_ENDPOINT: `http://${otlp}` } };
}

/** Runs Prometheus as the Compose file sets it up, with the shipped rules. */
export async function startPrometheus(scrapeTarget, scrapeInterval) {
  const folder = scratchFolder();
  const config = parse(readFileSync(join(ROOT, 'collector/compose/prometheus.yaml'), 'utf8'));
  config.rule_files = [join(ROOT, 'dashboards/prometheus/rules.yaml')];
  config.global.scrape_interval = scrapeInterval ?? config.global.scrape_interval;
  config.scrape_configs[0].static_configs = [{ targets: [scrapeTarget] }];
  writeFileSync(join(folder, 'prometheus.yaml'), stringify(config));
  const address = await freeAddress();
  const flags = [
    `--config.file=${folder}/prometheus.yaml`,
    `--storage.tsdb.path=${folder}/data`,
    `--web.listen-address=${address}`,
  ];
  await serve('prometheus', flags, {}, 'Server is ready');

  async function api(path, form) {
    const init = form && { method: 'POST', body: new URLSearchParams(form) };
    const { data, error } = await (await fetch(`http://${address}/api/v1/${path}`, init)).json();
    if (error) throw new Error(`${error}\n${form?.query}`);
    return data;
  }

  return {
    api,
    /** The labels and the value of each series. */
    async query(query) {
      const { result } = await api('query', { query });
      return result.map(({ metric, value }) => ({ ...metric, value: Number(value[1]) }));
    },
  };
}

/** Asks each second until `check` holds. It gives up quietly, so that the assertions after it say what is missing. */
export async function waitUntil(check, seconds) {
  for (let left = seconds; left > 0 && !(await check()); left--) await sleep(1000);
}
