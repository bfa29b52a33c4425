import type { ScopeOptions } from '../events/runtime.js';
import { now } from '../platform/clock.js';
import { StoreError } from '../store/errors.js';
import type { RunRecord, RunStore, RunValues } from '../store/store.js';
import { decode, encode } from '../store/values.js';
import type { Flaw } from '../tracking/evidence.js';
import { causesOf } from '../tracking/thrown.js';
import { inScope, type Definition } from './durable.js';
import { toFailedAttempt } from './failed-attempt.js';
import { Lease } from './lease.js';
import { reportQueues } from './queue-metrics.js';
import { Stages } from './stages.js';

/** Works on a run that has just been created or claimed, and leaves it done or a dead letter. */
export async function attempt(
  definition: Definition,
  store: RunStore,
  { name, id, token, attempts }: RunRecord,
  values: RunValues,
  scope: ScopeOptions,
): Promise<unknown> {
  const { work, leaseMs, keepMs, retryDelayMs } = definition;
  const lease = new Lease(store, { name, id, token, leaseMs });
  const stages = new Stages(lease, values.stages);
  let flaw: Flaw | undefined;
  let queueChanged = attempts > 1;
  try {
    const value = await inScope('pipeline', name, scope, async () => {
      const verdict = await stages.runBody([], () => work(decode(values.input), { id, attempt: attempts }));
      if ('value' in verdict) return verdict.value;
      flaw = verdict.flaw;
      throw verdict.error;
    });
    stages.done();
    const result = encode(value, `the result of ${name}`);
    await lease.finish(result, keepMs);
    return decode(result);
  } catch (error) {
    queueChanged = true;
    const time = now();
    await stages.failed(leaseMs);
    const stage = [error, ...causesOf(error)].map((cause) => stages.thrownIn.get(cause)).find(Boolean);
    const failed = toFailedAttempt({ error, flaw, stage: stage ?? flaw?.stage?.label, attempts, retryDelayMs, time });
    // If even this cannot be written, the run becomes a dead letter when its lease runs out.
    await lease.fail(failed, !(error instanceof StoreError)).catch(() => {});
    throw error;
  } finally {
    lease.end();
    if (queueChanged) await reportQueues();
  }
}
