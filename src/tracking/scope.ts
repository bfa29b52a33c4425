import type { Place, Priority, ScopeInfo, ScopeKind, ScopeResult } from '../events/events.js';
import type { Failure } from '../events/outcomes.js';
import type { ScopeOptions } from '../events/runtime.js';
import { now } from '../platform/clock.js';
import { blame } from './blame.js';
import type { Doubts } from './doubts.js';
import { isEmptyValue } from './empty-value.js';
import { listener, nextId } from './ledger.js';
import { outerSpan } from './outer-span.js';
import { errorTypeOf, isAbort } from './thrown.js';
import { type AnsweredRequest, type Trouble, Troubles } from './troubles.js';

const MAX_NAME_LENGTH = 200;
// A loop that opens each scope inside the last one must not build a chain without end.
const MAX_DEPTH = 200;
// Work that nobody awaited makes its call soon. What calls later is a server or a timer that was started in the scope.
const LEFTOVER_MS = 5000;
const NOWHERE: Place = {};
const NONE_EXPLICIT = {};

/** A call between attempts, which may or may not be tried again. */
export interface Undecided {
  /** The code that made the call has moved on, perhaps by throwing `error`. */
  callerMovedOn(error: unknown): void;
}

export interface ScopeDefinition extends ScopeOptions {
  kind: ScopeKind;
  name: string;
  /** It stands for something in a framework, and yields to the names that the app gives itself. */
  fromFramework?: boolean;
  /** We cannot see it begin or end, so it only labels what is in it. */
  labelOnly?: boolean;
}

/** By its tag, since undici and node-fetch have classes of their own. */
function isFailedResponse(value: unknown): boolean {
  return Object.prototype.toString.call(value) === '[object Response]' && !(value as Response).ok;
}

export const openScopes = new Set<Scope>();

/** A named piece of work or, without a definition, a probe: a scope with no name, span or blame of its own. */
export class Scope {
  readonly id = nextId();
  readonly parent: Scope | undefined;
  /** The outermost scope that has a name. */
  readonly run: Scope | undefined;
  readonly info: ScopeInfo | undefined;
  readonly place: Place;
  readonly priority: Priority | undefined;
  readonly stuckMs: number | undefined;
  readonly #depth: number;
  /** Which labels the app has set itself, here or above. */
  readonly #explicit: Partial<Record<ScopeKind, boolean>>;
  result: ScopeResult | undefined;
  #endedAt: number | undefined;
  /** Only a probe has them. */
  doubts: Doubts | undefined;
  undecided: Set<Undecided> | undefined;
  /** Awake time without progress, counted from the first sweep after the last of it. */
  idleMs: number | undefined;
  /** It has been reported as stuck, or its end is up to someone who may never ask for it. */
  exemptFromStuck = false;
  /** It moves only as the app reads its stream. If it stops, the reader has left: it is cancelled, not stuck. */
  awaitsReader = false;
  /** How many waits are under way in it that the app has scheduled, and that may be of any length. */
  sleeps = 0;
  readonly #troubles = new Troubles();
  /** Of an attempt in here since the last progress. */
  #lastFailure: Failure | undefined;

  constructor(within: Scope | undefined, definition?: ScopeDefinition) {
    const parent = within && within.#depth >= MAX_DEPTH ? within.parent : within;
    this.parent = parent;
    this.#depth = parent ? parent.#depth + 1 : 0;
    this.#explicit = parent ? parent.#explicit : NONE_EXPLICIT;
    this.place = within?.place ?? NOWHERE;
    this.run = within?.run;
    this.priority = definition?.priority ?? within?.priority;
    this.stuckMs = definition?.stuckMs;
    if (!definition) return;

    const above = this.place;
    const name = definition.name.slice(0, MAX_NAME_LENGTH);
    const kind = definition.fromFramework && this.#explicit[definition.kind] ? 'step' : definition.kind;
    const labels = !(definition.fromFramework && this.#explicit[kind]);
    // A step belongs to its agent, so the next agent starts with none.
    const keepsStep = kind !== 'agent' || (definition.fromFramework && this.#explicit.step);
    if (!definition.fromFramework)
      this.#explicit = { ...this.#explicit, step: keepsStep && this.#explicit.step, [kind]: true };
    const pipeline = kind === 'pipeline' ? name : above.pipeline;
    const agent = kind === 'agent' ? name : above.agent;
    const step = kind === 'step' && labels ? name : keepsStep ? above.step : undefined;
    if (definition.labelOnly) {
      this.place = { ...above, pipeline, agent, step };
      // As good as ended from the start: whatever goes wrong in it is for its parent to settle.
      this.result = 'ok';
      if (parent) this.undecided = parent.undecided ??= new Set();
      return;
    }
    this.run ??= this;
    this.place = { pipeline, agent, step, scopeId: this.id, runId: this.run.id };
    const { id, place } = this;
    this.info = { id, parentId: above.scopeId, kind, name, startedAt: now(), place, outer: outerSpan() };
    openScopes.add(this);
    listener.event({ type: 'scope_start', scope: this.info });
  }

  /** The nearest scope with a name, from this one up. */
  get named(): Scope | undefined {
    return this.info ? this : this.parent?.named;
  }

  within(outer: Scope): boolean {
    return this === outer || !!this.parent?.within(outer);
  }

  /** Whether it has ended, and a call made at `madeAt` was part of its work. */
  leftBehind(madeAt: number): boolean {
    return this.#endedAt !== undefined && madeAt < this.#endedAt + LEFTOVER_MS;
  }

  /** Without `idleMs`, it can never finish. The pipelines around it are stuck on it, and are not reported too. */
  reportStuck(idleMs?: number): void {
    this.#exemptWithAncestors();
    if (this.info)
      listener.observation({ type: 'no_progress', at: now(), scope: this.info, idleMs, cause: this.#lastFailure });
  }

  #exemptWithAncestors(): void {
    this.exemptFromStuck = true;
    if (this.parent) this.parent.#exemptWithAncestors();
  }

  attemptFailed(failure: Failure): void {
    this.#lastFailure = failure;
    this.parent?.attemptFailed(failure);
  }

  standingTroubles(): Trouble[] {
    return this.#troubles.standing();
  }

  /** A call of this scope has gone wrong. */
  addTrouble(trouble: Trouble): void {
    this.#inherit(trouble);
    this.#doubt(trouble);
  }

  #inherit(trouble: Trouble): void {
    if (!this.result) this.#troubles.add(trouble);
    else if (this.parent) this.parent.#inherit(trouble);
  }

  #doubt(trouble: Trouble): void {
    if (!this.result) this.doubts?.add(trouble);
    if (this.parent) this.parent.#doubt(trouble);
  }

  /** A call in here has been accepted by its provider. */
  answered(request: AnsweredRequest): void {
    if (!this.result) {
      this.#troubles.answered(request);
      this.doubts?.answered(request);
    }
    this.parent?.answered(request);
  }

  /** A scheduled wait begins or ends. */
  sleeping(change: 1 | -1): void {
    this.sleeps += change;
    this.parent?.sleeping(change);
  }

  progressed(): void {
    this.idleMs = this.#lastFailure = undefined;
    this.parent?.progressed();
  }

  returned(value: unknown): void {
    // `fetch` fails by returning, so a scope that gives back a failed response has passed the failure on.
    const inTrouble = !!this.undecided?.size || this.standingTroubles().length > 0;
    if (inTrouble && isFailedResponse(value)) return this.end('error');
    this.end(this.info?.kind === 'agent' && isEmptyValue(value) ? 'null' : 'ok');
  }

  threw(error: unknown): void {
    this.end(isAbort(error) ? 'cancelled' : 'error', error);
  }

  /** Ends the scope, once. `caught` says that a framework keeps the error from the app, and carries on. */
  end(result: ScopeResult, error?: unknown, caught = false): void {
    if (this.result) return;
    if (this.undecided) for (const call of this.undecided) call.callerMovedOn(error);
    this.result = result;
    this.#endedAt = now();
    const troubles = this.#troubles.close();
    if (this.parent) for (const trouble of troubles) this.parent.#inherit(trouble);
    if (!this.info) return;

    const endedAt = this.#endedAt - (this.awaitsReader && result === 'cancelled' ? (this.idleMs ?? 0) : 0);
    if (troubles.length > 0) blame(this.info, caught ? 'ok' : result, troubles, endedAt);
    else if (result === 'ok') this.parent?.progressed();
    openScopes.delete(this);
    const errorType = result === 'error' ? errorTypeOf(error) : undefined;
    listener.event({ type: 'scope_end', scope: this.info, endedAt, result, errorType });
  }
}
