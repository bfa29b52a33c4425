// What the hooks of all frameworks share.
import type { ScopeKind, ScopeResult } from '../../events/events.js';
import { guarded } from '../../platform/guard.js';
import { currentScope, runInScope } from '../../tracking/context.js';
import { listener } from '../../tracking/ledger.js';
import { openScope } from '../../tracking/run-scope.js';
import type { Scope } from '../../tracking/scope.js';
import { isAbort, isTimeout } from '../../tracking/thrown.js';

/** Wraps code that reads a framework's objects, which a new release may have changed. */
export function safely<Args extends unknown[], Result>(work: (...args: Args) => Result) {
  return guarded('a framework hook', work);
}

export function isName(name: unknown): name is string {
  return typeof name === 'string' && name !== '';
}

function open(kind: ScopeKind, name: unknown, parent: Scope | undefined): Scope | undefined {
  return isName(name) ? openScope({ kind, name, fromFramework: true }, parent) : undefined;
}

/** Something that a framework runs: a scope and, for an agent that nothing encloses, a pipeline around it. */
export class Run {
  scope: Scope;
  readonly #pipeline: Scope | undefined;
  #streams = false;
  #busy = 0;

  private constructor(scope: Scope, pipeline?: Scope) {
    this.scope = scope;
    this.#pipeline = pipeline;
  }

  /** Gives nothing without a name, or when we are not watching. */
  static open(kind: ScopeKind, name: unknown): Run | undefined {
    const scope = open(kind, name, currentScope());
    return scope && new Run(scope);
  }

  static openAgent(name: unknown, pipelineName = name): Run | undefined {
    const parent = currentScope();
    const pipeline = isName(name) && !parent?.run ? open('pipeline', pipelineName, parent) : undefined;
    const scope = open('agent', name, pipeline ?? parent) ?? pipeline;
    return scope && new Run(scope, pipeline);
  }

  /** A graph or workflow. Within a pipeline it is a step, unless the scope that runs it already has its name. */
  static openFlow(name: unknown): Run | undefined {
    const parent = currentScope();
    if (parent?.place.pipeline === undefined) return Run.open('pipeline', name);
    return parent.named?.info?.name === name ? undefined : Run.open('step', name);
  }

  /** Whether a scope of the app's, or of another run, is still there to answer for how this one ends. */
  get enclosed(): boolean {
    const outer = (this.#pipeline ?? this.scope).parent?.named;
    return !!outer && !outer.result;
  }

  /** Another agent takes over. */
  handOff(name: unknown): void {
    const next = open('agent', name, this.scope.parent);
    if (!next) return;
    this.scope.end('ok');
    this.scope = next;
  }

  /** From here on, the run moves only as the app reads it, except during work that `busy` is told of. */
  stream(): void {
    this.#streams = true;
    this.busy(0);
  }

  busy(change: number): void {
    this.#busy += change;
    this.scope.awaitsReader = this.#streams && this.#busy === 0;
    if (this.#pipeline) this.#pipeline.awaitsReader = this.scope.awaitsReader;
  }

  returned(value: unknown): void {
    this.scope.returned(value);
    this.#pipeline?.end('ok');
  }

  /** Frameworks throw errors of their own for an abort, so the signal has the last word. */
  threw(error: unknown, signal?: AbortSignal): void {
    const cancelled = signal?.aborted ? !isTimeout(signal.reason) : isAbort(error);
    this.end(cancelled ? 'cancelled' : 'error', error);
  }

  /** A tool threw, and the framework hands the error to the model instead of the app. */
  caught(error: unknown): void {
    if (isAbort(error)) this.end('cancelled', error);
    else this.scope.end('error', error, true);
  }

  /**
   * The run's stream has failed, and its text simply ends. The app may yet look for the error and throw it, so an
   * enclosing scope is the better judge. Without one, the error is as good as swallowed here.
   */
  failedInSilence(error: unknown, text: unknown): void {
    if (this.enclosed || isAbort(error) || this.scope.standingTroubles().length === 0) return this.threw(error);
    this.scope.returned(text);
    this.end('error', error);
  }

  end(result: ScopeResult, error?: unknown): void {
    this.scope.end(result, error);
    this.#pipeline?.end(result, error);
  }
}

export interface Ending<T> {
  returned?(run: Run, value: T): void;
  threw?(run: Run, error: unknown): void;
}

export const endWithValue = safely(<T>(run: Run, value: T, { returned }: Ending<T>) => {
  if (!returned) return run.returned(value);
  try {
    returned(run, value);
  } catch (bug) {
    run.end('ok');
    throw bug;
  }
});

export const endWithError = safely(<T>(run: Run, error: unknown, { threw }: Ending<T>) =>
  threw ? threw(run, error) : run.threw(error),
);

/** Ends `run` when `work` settles. The app gets a promise that rethrows, so an unhandled rejection stays one. */
export async function follow<T>(run: Run, work: () => Promise<T>, ending: Ending<T> = {}): Promise<T> {
  let value: T;
  try {
    value = await work();
  } catch (error) {
    endWithError(run, error, ending);
    throw error;
  }
  endWithValue(run, value, ending);
  return value;
}

/** Does `work` within `run`, if there is one, and ends the run with it. */
export function within<T>(run: Run | undefined, work: () => Promise<T>, ending?: Ending<T>): Promise<T> {
  if (!run) return work();
  const { scope } = run;
  return follow(run, () => listener.activate(scope.id, () => runInScope(scope, work)), ending);
}

type Advance<T> = (step: () => Promise<IteratorResult<T>>, leaving: boolean) => Promise<IteratorResult<T>>;

/** A generator runs in the context of whoever advances it, so `advance` gets to wrap each of its steps. */
export function aroundSteps<T>(generator: AsyncGenerator<T>, advance: Advance<T>): AsyncGenerator<T> {
  for (const name of ['next', 'return', 'throw'] as const) {
    const method = generator[name] as (value: unknown) => Promise<IteratorResult<T>>;
    const value = (argument: unknown) => advance(() => method.call(generator, argument), name === 'return');
    Object.defineProperty(generator, name, { value, configurable: true, writable: true });
  }
  return generator;
}
