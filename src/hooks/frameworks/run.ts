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

/** Frameworks throw errors of their own for an abort, so the signal has the last word. */
function isCancel(error: unknown, signal: AbortSignal | null | undefined): boolean {
  return signal?.aborted ? !isTimeout(signal.reason) : isAbort(error);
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
  get #enclosed(): boolean {
    const outer = (this.#pipeline ?? this.scope).parent?.named;
    return !!outer && !outer.result;
  }

  /** Does `work` in the run's scope, and under its span where we share the app's OpenTelemetry. */
  enter<T>(work: () => T): T {
    const { scope } = this;
    return listener.activate(scope.id, () => runInScope(scope, work));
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

  threw(error: unknown, signal?: AbortSignal | null): void {
    this.end(isCancel(error, signal) ? 'cancelled' : 'error', error);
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
  failedInSilence(error: unknown, text: unknown, signal?: AbortSignal | null): void {
    if (this.#enclosed || isCancel(error, signal) || this.scope.standingTroubles().length === 0)
      return this.threw(error, signal);
    this.scope.returned(text);
    this.end('error', error);
  }

  end(result: ScopeResult, error?: unknown): void {
    this.scope.end(result, error);
    this.#pipeline?.end(result, error);
  }
}

export const openStep = safely((name: unknown) => Run.open('step', name));
