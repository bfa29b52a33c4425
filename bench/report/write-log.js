import { createLogOutput } from '../../dist/report/log/log-output.js';

const START = Date.UTC(2026, 10, 2, 9);
const RUN_GAP_MS = 400;
const STAGES = [
  { agent: 'planner', model: 'gpt-5-mini', input: 400 },
  { agent: 'researcher', model: 'gpt-5', input: 3000, calls: 3 },
  { agent: 'writer', model: 'gpt-5', input: 1500 },
];
export const CALLS_PER_RUN = 5;
const LIMITED = { class: 'rate_limited', limit: 'tokens', code: 'rate_limit_exceeded', status: 429, retryAfterMs: 900 };

/** Writes pipeline runs through the real log output. One call in 20 is retried, and one in 500 is cut short. */
export function writeLog(path, calls) {
  const log = createLogOutput(path);
  let ids = 0;
  let made = 0;

  function call({ model, input }, place, startedAt) {
    const noise = (++made * 7919) % 1000;
    const info = { id: ++ids, startedAt, place, operation: 'chat', provider: 'openai', model };
    const pool = `openai/org-bench/${model}`;
    const limits = [
      { kind: 'requests', windowMs: 60_000, limit: 5000, remaining: 4000 + noise, resetMs: 12 },
      { kind: 'tokens', windowMs: 60_000, limit: 2_000_000, remaining: noise * 1000, resetMs: 900 },
    ];
    const retried = made % 20 === 0;
    const outcome = made % 500 === 1 ? 'truncated' : 'ok';
    const attempt = { type: 'attempt', call: info, pool, limits, startedAt };
    if (retried) {
      const refusal = { status: 429, outcome: 'rate_limited', failure: LIMITED, charge: { requests: 1 } };
      log.write({ ...attempt, ...refusal, number: 1, endedAt: startedAt + 40 });
    }
    const attempts = retried ? 2 : 1;
    const retryMs = retried ? 940 : 0;
    const endedAt = startedAt + retryMs + 500 + noise;
    const usage = { input: input + noise, output: 100 + (noise % 300), cacheRead: 0, reasoning: 0 };
    const answer = { status: 200, outcome, usage, charge: { requests: 1, tokens: usage.input } };
    log.write({ ...attempt, ...answer, number: attempts, startedAt: startedAt + retryMs, endedAt });
    const retries = retried && { retryMs, hiddenRetries: true, limited: { count: 1, last: LIMITED } };
    log.write({ type: 'call', call: info, pool, endedAt, outcome, attempts, ...retries });
    const anomaly = { type: 'anomaly', at: endedAt, place, call: info, pool };
    if (retried)
      log.write({ ...anomaly, kind: 'retry_absorbed', severity: 'info', cause: LIMITED, message: 'retried' });
    if (outcome !== 'ok') log.write({ ...anomaly, kind: 'truncated_stream', severity: 'error', message: 'cut short' });
    return endedAt;
  }

  function scope(kind, name, outer, startedAt, work) {
    const id = ++ids;
    const place = { runId: id, ...outer, [kind]: name, scopeId: id };
    const info = { id, parentId: outer.scopeId, kind, name, startedAt, place };
    log.write({ type: 'scope_start', scope: info });
    const endedAt = work(place);
    log.write({ type: 'scope_end', scope: info, endedAt, result: 'ok' });
    return endedAt;
  }

  const stage = (outer, at, { calls = 1, ...request }) =>
    scope('agent', request.agent, outer, at, (place) =>
      Math.max(...Array.from({ length: calls }, () => call(request, place, at))),
    );
  for (let run = 0; run < calls / CALLS_PER_RUN; run++) {
    const startedAt = START + run * RUN_GAP_MS;
    scope('pipeline', 'briefing', {}, startedAt, (place) =>
      STAGES.reduce((at, next) => stage(place, at, next), startedAt),
    );
  }
  log.close();
}
