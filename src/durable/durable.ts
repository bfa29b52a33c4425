// The public functions. All else is loaded when they are first used.
import { PRIORITIES } from '../events/events.js';
import { activeRuntime, type ScopeOptions } from '../events/runtime.js';
import { setTimeout } from '../platform/clock.js';
import { reportBug } from '../platform/terminal.js';
import { checkFunction, checkName, checkOptions, checkWhole } from '../store/arguments.js';
import { hosts, type CheckpointOptions } from '../store/stage-hosts.js';
import { MAX_LEASE_MS } from '../store/store.js';
import { encode } from '../store/values.js';
import { definitions } from './definitions.js';

export interface DurableOptions extends ScopeOptions {
  /** How long after its process dies a run becomes a dead letter. 30 seconds by default. */
  leaseMs?: number;
  /** How long a finished run is kept, to answer its id again. One day by default. */
  keepMs?: number;
  /** The wait before a failed run is due again, where the provider names none. It doubles with each attempt. */
  retryDelayMs?: number;
}

export interface RunOptions {
  /** The same id resumes the run, or gives its result if it is done. A random one by default. */
  id?: string | number;
}

export interface Definition {
  name: string;
  work: (input: never, run: { id: string; attempt: number }) => unknown;
  scope: ScopeOptions;
  leaseMs: number;
  keepMs: number;
  retryDelayMs: number | undefined;
}

/** Wraps a function so that its input is stored before it starts, and a run that fails is kept as a dead letter. */
export function durable<Input = void, Result = unknown>(
  name: string,
  work: (input: Input, run: { id: string; attempt: number }) => Result,
  options: DurableOptions = {},
): (input: Input, options?: RunOptions) => Promise<Awaited<Result>> {
  checkFunction('The second argument of durable', work);
  checkOptions('durable', options, ['leaseMs', 'keepMs', 'retryDelayMs', 'priority', 'stuckMs']);
  const { leaseMs = 30_000, keepMs = 86_400_000, retryDelayMs, ...scope } = options;
  const definition: Definition = {
    name: checkName('The name of a durable function', name),
    work,
    scope: checkScope(scope),
    leaseMs: checkWhole('leaseMs', leaseMs, 100, MAX_LEASE_MS),
    keepMs: checkWhole('keepMs', keepMs, 0),
    retryDelayMs: retryDelayMs === undefined ? undefined : checkWhole('retryDelayMs', retryDelayMs, 0),
  };
  definitions.set(definition.name, async (id, lastToken) =>
    (await import('./start.js')).resumeRun(definition, id, lastToken),
  );
  // What an earlier process left behind must show in the metrics even if this one never runs anything.
  if (activeRuntime()) setTimeout(watchDeadLetters, 0).unref();

  return async (input, run = {}): Promise<Awaited<Result>> => {
    // `inputs.map(job)` passes an index here.
    if (typeof run !== 'number') checkOptions(definition.name, run, ['id']);
    const id = run.id === undefined ? undefined : checkName(`The id of a run of ${definition.name}`, run.id);
    // Before any await, since the caller may go on to change or empty it.
    const text = encode(input, `the input of ${definition.name}`);
    return (await import('./start.js')).startRun(definition, id, text) as Promise<Awaited<Result>>;
  };
}

function checkScope(scope: ScopeOptions): ScopeOptions {
  const { priority = 'normal', stuckMs = 1 } = scope;
  if (!PRIORITIES.includes(priority)) throw new TypeError("priority must be 'high', 'normal' or 'low'.");
  checkWhole('stuckMs', stuckMs, 1);
  return scope;
}

function watchDeadLetters(): void {
  import('./queue-metrics.js').then(
    ({ watchQueues }) => watchQueues(),
    (error: unknown) => reportBug('the dead letter metrics', error),
  );
}

/** A stage of a durable run: its result is stored, and given again when the run resumes. Elsewhere it is a plain step. */
export function checkpoint<T>(name: string, work: () => T): Promise<Awaited<T>>;
export function checkpoint<T>(name: string, options: CheckpointOptions, work: () => T): Promise<Awaited<T>>;
export async function checkpoint<T>(name: string, second: CheckpointOptions | (() => T), third?: () => T) {
  const [options, work] = typeof second === 'function' ? [third ?? {}, second] : [second, third as () => T];
  const stage = checkName('The name of a checkpoint', name);
  checkFunction('The last argument of checkpoint', work);
  checkOptions('checkpoint', options, ['key', 'priority']);
  const { key, ...scope } = options as CheckpointOptions;
  const checkedKey = 'key' in options ? checkName(`The key of the checkpoint ${stage}`, key) : undefined;
  checkScope(scope);
  const host = hosts.getStore();
  return host ? host.stage(stage, { ...scope, key: checkedKey }, work) : inScope('step', stage, scope, work);
}

export function inScope<T>(kind: 'pipeline' | 'step', name: string, options: ScopeOptions, work: () => T): T {
  const runtime = activeRuntime();
  return runtime ? runtime.runScope(kind, name, options, work) : work();
}
