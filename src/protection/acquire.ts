import type { BudgetLease, BudgetRequest } from '../events/runtime.js';
import type { Charge } from '../events/events.js';
import { now } from '../platform/clock.js';
import type { Route } from '../providers/types.js';
import { currentScope } from '../tracking/context.js';
import { RetryBudgetError } from './errors.js';
import type { Destination, Pools } from './pools.js';
import { Recorder } from './recorder.js';
import { rulesFor } from './rules.js';
import { waitInLine } from './waiting.js';

function chargeFor(input: number, output: number): Charge {
  return { requests: 1, tokens: input + output, input_tokens: input, output_tokens: output };
}

/** Takes a turn in a pool's line for work that no hook can see. */
export async function acquire(pools: Pools, asked: BudgetRequest): Promise<BudgetLease | undefined> {
  const { model, provider, region, inputTokens = 0, outputTokens = 0, signal } = asked;
  const scope = currentScope();
  const rules = rulesFor(scope);
  if (!rules.pacing) return undefined;
  const route: Route = { format: '', operation: 'chat', provider: provider ?? 'custom', host: '', port: 443, region };
  const destination: Destination = { route, facts: { model, stream: false }, headers: new Map() };
  const pool =
    pools.find(({ example }) => {
      return (
        example.model === model &&
        example.provider === (provider ?? example.provider) &&
        example.region === (region ?? example.region)
      );
    }) ?? pools.of(destination);
  route.provider = pool.example.provider;

  const { priority = rules.priority, maxWaitMs = rules.maxWaitMs } = asked;
  const joinedAt = now();
  const turn = await waitInLine(pool, { charge: chargeFor(inputTokens, outputTokens), priority, maxWaitMs }, signal);
  const waitedMs = now() - joinedAt;
  const recorder = new Recorder(scope?.place);
  recorder.protection('lease' in turn ? 'admitted' : 'wait_refused', pool, destination, { waitedMs, priority });
  recorder.flush();
  if ('refusal' in turn) {
    const { reason, failure } = turn.refusal;
    const retryAfterMs = failure.retryAfterMs ?? 0;
    throw new RetryBudgetError({ ...recorder.place, pool: pool.label, reason, failure, attempts: 0, retryAfterMs });
  }
  if (!('lease' in turn)) return undefined;
  return {
    waitedMs,
    release({ retryAfterMs, ...used } = {}) {
      const refused = retryAfterMs !== undefined;
      const charge = refused
        ? chargeFor(0, 0)
        : chargeFor(used.inputTokens ?? inputTokens, used.outputTokens ?? outputTokens);
      turn.lease.release({ charge, failure: refused ? { class: 'rate_limited', retryAfterMs } : undefined });
    },
  };
}
