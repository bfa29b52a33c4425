import { PRIORITIES, type ScopeKind } from '../events/events.js';
import { activeRuntime, type ScopeOptions } from '../events/runtime.js';

export interface ScopeFunction<Options> {
  <T>(name: string, work: () => T): T;
  <T>(name: string, options: Options, work: () => T): T;
}

const NO_OPTIONS: ScopeOptions = {};

function scopeFunction<Options extends ScopeOptions>(kind: ScopeKind): ScopeFunction<Options> {
  // Checked with or without the preload, so that a program behaves the same either way.
  const expect = (holds: boolean, what: string) => {
    if (!holds) throw new TypeError(`ratewatch: ${kind}() expects ${what}`);
  };
  return <T>(name: string, second: Options | (() => T), third?: () => T): T => {
    const work = typeof second === 'function' ? second : third;
    const options = typeof second === 'function' ? NO_OPTIONS : (second ?? NO_OPTIONS);
    expect(typeof name === 'string' && name !== '', 'a name as its first argument');
    expect(typeof work === 'function', 'a function as its last argument, as in () => work()');
    const { priority = 'normal' } = options;
    expect(PRIORITIES.includes(priority), "priority to be 'high', 'normal' or 'low'");
    expect(options.stuckMs === undefined || options.stuckMs > 0, 'stuckMs to be a number of milliseconds above 0');
    const runtime = activeRuntime();
    return runtime ? runtime.runScope(kind, name, options, work!) : work!();
  };
}

/** Names one run of a whole job. Gives back what `work` gives. */
export const pipeline = scopeFunction<ScopeOptions>('pipeline');

/** Names the work of one agent: tokens, retries and anomalies are counted by this name. */
export const agent = scopeFunction<Pick<ScopeOptions, 'priority'>>('agent');

/** Names a part of an agent's or a pipeline's work. */
export const step = scopeFunction<Pick<ScopeOptions, 'priority'>>('step');
