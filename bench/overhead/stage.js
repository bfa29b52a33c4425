import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { startSimulator } from 'ratewatch/testing';
import { PEERS } from '../support/peers.js';
import { CASES } from './cases.js';
import { preloadUrl } from './contenders.js';
import { startSink } from './sink.js';

const RUN_LIMIT_MS = 300_000;
/** Never reached, but sent in the headers as a provider's would be. */
const LIMITS = { rpm: 10_000_000, tpm: 10_000_000_000 };

async function recordStream(simulator) {
  const body = JSON.stringify({ model: 'burst', stream: true, stream_options: { include_usage: true } });
  return (await fetch(`${simulator.urls.openai}/chat/completions`, { method: 'POST', body })).text();
}

/** Starts the provider and the sink in this process. Each app runs in one of its own. */
export async function openStage() {
  const simulator = await startSimulator({ limits: LIMITS, keepRequests: 0 });
  simulator.script({ model: 'burst' }, { chunks: 500, times: Infinity });
  simulator.script({ model: 'paced' }, { chunks: 500, chunkDelayMs: 2, times: Infinity });
  const sink = await startSink();
  const cwd = mkdtempSync(join(tmpdir(), 'ratewatch-bench-'));
  const env = {
    PATH: process.env.PATH,
    OPENAI_BASE_URL: simulator.urls.openai,
    OPENAI_API_KEY: 'bench-key',
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://${sink.host}`,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/protobuf',
    OTEL_LOGS_EXPORTER: 'none',
    // The default queue would let a contender save time by dropping spans.
    OTEL_BSP_MAX_QUEUE_SIZE: '65536',
    BENCH_SENTRY_DSN: `http://bench@${sink.host}/1`,
    BENCH_OTHER_URL: `http://${sink.host}/orders/42`,
    BENCH_STREAM_FILE: join(cwd, 'stream.txt'),
  };
  writeFileSync(env.BENCH_STREAM_FILE, await recordStream(simulator));

  /** Gives each case's figures, and the spans that arrived and that should have. */
  async function run(contender, app, cases) {
    const preloads = [app === 'micro' && preloadUrl('instant-fetch'), contender.preload].filter(Boolean);
    const args = [...preloads.flatMap((url) => ['--import', url]), join(PEERS, 'apps', `${app}.js`), ...cases];
    sink.takeSpanCount();
    const began = performance.now();
    const { stdout } = await promisify(execFile)(process.execPath, args, {
      cwd,
      env: { ...env, BENCH_CONTENDER: contender.api },
      timeout: RUN_LIMIT_MS,
    });
    const lifetime = performance.now() - began;

    const figures = JSON.parse(stdout);
    let expected = 0;
    for (const name of cases) {
      figures[name].lifetime = lifetime;
      expected += figures[name].operations * (contender.spans[CASES[name].operation] ?? 0);
    }
    return { figures, expected, arrived: sink.takeSpanCount() };
  }

  async function close() {
    sink.close();
    await simulator.close();
    rmSync(cwd, { recursive: true });
  }
  return { run, close };
}
