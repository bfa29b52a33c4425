import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { CLIENTS } from '../support/clients.js';
import { scratchFolder } from '../support/run-app.js';
import { simulatorForTest } from '../support/simulator.js';
import { finishedWithResult, startProtected } from './protected-app.js';

const APP = fileURLToPath(new URL('apps/every-client.js', import.meta.url));
const ANSWER = 'Hello from the simulator.';
const LIMITED = { rateLimit: 'requests', retryAfterMs: 50 };
const ALL = Object.keys(CLIENTS).filter((name) => CLIENTS[name].streams && !/-v\d-/.test(name));
/** These wrap whatever their `fetch` throws, out of the hooks' reach. */
const WRAPS = ['cohere', 'axios'];
const BUNDLED = ['openai', 'anthropic', 'gemini', 'mistral', 'cohere', 'bedrock', 'ai-chat', 'axios'];

async function bundle() {
  const outfile = join(scratchFolder(), 'bundle.cjs');
  await build({ entryPoints: [APP], outfile, bundle: true, platform: 'node', logLevel: 'error' });
  return outfile;
}

async function runCases(file, names) {
  const simulator = await simulatorForTest({ limits: { provider: 'mistral', rpm: 10_000 } });
  const script = (kind, ...replies) => simulator.script({ model: `${kind}.*` }, ...replies);
  const always = (kind, reply) => script(kind, { ...reply, times: Infinity });
  for (const name of names) {
    simulator.script({ model: `recovers.${name}` }, { ...LIMITED, times: 2 });
    simulator.script({ model: `broken.${name}` }, { reset: true });
  }
  always('hopeless', LIMITED);
  always('invalid', { status: 400 });
  always('exhausted', { quota: 'daily' });
  always('primary', { quota: 'daily' });
  always('huge', { tooLarge: 'context' });
  always('narrow', { delayMs: 20 });
  for (const cut of ['clean', 'mid_frame', 'socket']) always(cut, { cut });

  const settings = {
    limits: [
      { model: 'narrow.*', concurrency: 1 },
      { model: 'aborted.*', rpm: 1 },
    ],
    fallbacks: Object.fromEntries(names.map((name) => [`primary.${name}`, [`spare.${name}`]])),
    protection: { maxRetries: 2 },
    agents: { terse: { maxPromptTokens: 100 } },
  };
  const args = [JSON.stringify({ urls: simulator.urls, names })];
  return { simulator, ...(await finishedWithResult(startProtected({ file, args, settings }))) };
}

function expectProtected({ simulator, result, calls, stderr }, name, { bundled }) {
  const outcomes = result[name];
  const check = (kind, actual) => expect.soft(actual, `${name}: ${kind}`);
  const expectCase = (kind, requests, outcome) => {
    check(kind, outcomes[kind]).toMatchObject(outcome);
    check(`${kind}, requests`, simulator.totals(`${kind}.${name}`).requests).toBe(requests);
  };
  const callsOf = (kind) =>
    calls.filter(({ call }) => call.model === `${kind}.${name}`).map((it) => [it.outcome, it.attempts]);
  const refusal = (ours) => {
    // node-fetch keeps nothing of an error but its message and code.
    if (name === 'node-fetch') return { code: ours.code };
    return bundled || WRAPS.includes(name) ? { ours } : { ours, depth: 0 };
  };

  expectCase('recovers', 3, { value: ANSWER });
  check('one call', callsOf('recovers')).toEqual([['ok', 3]]);
  expectCase('broken', 2, { value: ANSWER });
  expectCase('hopeless', 3, refusal({ code: 'RATEWATCH_RETRY_BUDGET', attempts: 3 }));
  check('one failed call', callsOf('hopeless')).toEqual([['rate_limited', 3]]);
  for (const kind of ['invalid', 'huge']) expectCase(kind, 1, { depth: -1 });
  expectCase('exhausted', 1, { thrown: expect.any(String) });
  // Where no hook is before AWS's signing, the path cannot be changed.
  const moves = !(bundled && name === 'bedrock');
  expectCase('primary', 1, moves ? { value: ANSWER } : refusal({ reason: 'not_retryable' }));
  check('the model asked for', callsOf('primary')).toEqual([moves ? ['ok', 2] : ['quota_exhausted', 1]]);
  check('the model used', simulator.totals(`spare.${name}`).requests).toBe(Number(moves));
  const truncated = { ours: { name: 'TruncatedStreamError' } };
  for (const cut of ['clean', 'mid_frame']) expectCase(cut, 1, truncated);
  expectCase('socket', 1, name === 'node-fetch' ? { thrown: expect.any(String) } : truncated);
  expectCase('whole', 1, { value: ANSWER });
  expectCase('narrow', 4, { value: Array(4).fill(ANSWER) });
  check('concurrency', simulator.totals(`narrow.${name}`).peakOpen).toBe(1);
  expectCase('ceiling', 0, refusal({ code: 'RATEWATCH_PROMPT_TOO_LARGE', agent: 'terse', maxTokens: 100 }));
  check('a refused call', callsOf('ceiling')).toEqual([['too_large', 0]]);
  expectCase('aborted', 1, { depth: -1 });
  check('an aborted wait', callsOf('aborted')).toEqual([
    ['ok', 1],
    ['cancelled', 0],
  ]);
  expect(stderr).not.toContain('internal');
}

test('every client is paced, retried, checked and moved to a fallback, once for each attempt', async () => {
  const run = await runCases(APP, ALL);
  for (const name of ALL) expectProtected(run, name, { bundled: false });
  const causes = Object.fromEntries(ALL.map((name) => [name, run.result[name].hopeless.cause]));
  expect(causes).toMatchObject({
    openai: 'RateLimitError',
    'openai-v4': 'RateLimitError',
    anthropic: 'RateLimitError',
    groq: 'RateLimitError',
    gemini: 'ApiError',
    bedrock: 'ThrottlingException',
  });
});

test('so is a bundled app, whose SDKs no hook can reach', async () => {
  const run = await runCases(await bundle(), BUNDLED);
  for (const name of BUNDLED) expectProtected(run, name, { bundled: true });
});
