// Real SDKs in separate processes, calling one simulated provider. Each model is a pool, and each process calls once a second.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratchFolder, startApp } from '#support/run-app.js';
import { simulatorForTest } from '#support/simulator.js';

const APP = fileURLToPath(new URL('fleet-app.js', import.meta.url));
const exportEvery = (seconds) => ({ OTEL_METRIC_EXPORT_INTERVAL: String(seconds * 1000) });

// OpenAI charges max_tokens, so against 60,000 a minute each 10 of them is 1%.
const FLEET = [
  // Frequent points keep a late one from moving a minute's count by a sixth, which would put off the alert.
  ...['researcher', 'researcher', 'critic'].map((agent) => ({
    service: 'hot',
    agent,
    model: 'gpt-hot',
    maxTokens: 250,
    env: exportEvery(2),
  })),
  { service: 'sparse', agent: 'archivist', model: 'gpt-sparse', maxTokens: 750, env: exportEvery(60) },
  { service: 'healthy', agent: 'writer', model: 'gpt-warm', maxTokens: 600 },
  { service: 'healthy', agent: 'editor', client: 'anthropic', model: 'claude-calm', stream: true },
  { service: 'storm', agent: 'crawler', model: 'gpt-storm', job: 'storm' },
  { service: 'nulls', agent: 'extractor', model: 'gpt-nulls', job: 'nulls' },
  { service: 'blind', agent: 'translator', client: 'gemini', model: 'gemini-blind' },
  { service: 'daily', agent: 'tagger', client: 'gemini', model: 'gemini-daily' },
  {
    service: 'paced',
    agent: 'indexer',
    model: 'gpt-paced',
    maxTokens: 950,
    env: { ...exportEvery(2), RATEWATCH_PROTECT: '1' },
  },
  { service: 'guarded', agent: 'publisher', model: 'gpt-guarded', job: 'guarded', env: { RATEWATCH_PROTECT: '1' } },
];
const SETTINGS = 'limits: [{ model: gemini-daily, rpm: 1000, rpd: 100 }]';

function replies() {
  const seen = new Map();
  return ({ prompt, model }) => {
    seen.set(prompt, (seen.get(prompt) ?? 0) + 1);
    if (prompt.endsWith('refuse-twice') && seen.get(prompt) <= 2) return { overload: true, retryAfterMs: 20 };
    if (model === 'gpt-spent') return { quota: 'spend' };
    // An answer takes over a second, so that some call is always in flight.
    return prompt.endsWith('fail') ? { status: 400 } : { delayMs: 1200 };
  };
}

export async function startFleet(env) {
  const limits = [
    { model: 'gpt-*', rpm: 2000, tpm: 60_000 },
    { model: 'claude-*', rpm: 2000, itpm: 1e6, otpm: 1e6 },
  ];
  const simulator = await simulatorForTest({ limits, reply: replies(), keepRequests: 100_000 });
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'ratewatch.yaml'), SETTINGS);
  const apps = FLEET.map(({ service, env: own, ...role }) =>
    startApp({
      file: APP,
      cwd,
      args: [JSON.stringify({ urls: simulator.urls, maxTokens: 50, ...role })],
      env: { ...env, ...own, OTEL_SERVICE_NAME: service },
    }),
  );
  return {
    simulator,
    /** Lets the calls in flight finish, and gives each process's result. */
    stop() {
      for (const { child } of apps) child.stdin.end();
      return Promise.all(apps.map(({ finished }) => finished));
    },
    tokensServedByAgent() {
      const totals = {};
      for (const { prompt, usage } of simulator.requests.filter(({ status }) => status === 200)) {
        const [agent] = prompt.split(' ');
        totals[agent] = (totals[agent] ?? 0) + usage.input + usage.output;
      }
      return totals;
    },
  };
}
