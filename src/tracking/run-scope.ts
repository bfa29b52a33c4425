import type { Probe } from '../events/runtime.js';
import { guarded } from '../platform/guard.js';
import { currentScope, runInScope } from './context.js';
import { Doubts } from './doubts.js';
import { countDropped, listener, MAX_OPEN } from './ledger.js';
import { openScopes, Scope, type ScopeDefinition } from './scope.js';
import { sweepWithin } from './sweeper.js';

/** Opens a scope that its opener must end. Gives nothing when we are not watching, or hold too many. */
export function openScope(definition: ScopeDefinition, parent = currentScope()): Scope | undefined {
  if (!listener.begin('scope')) return undefined;
  if (openScopes.size >= MAX_OPEN) return void countDropped('scopes');
  if (definition.stuckMs !== undefined) sweepWithin(definition.stuckMs);
  return new Scope(parent, definition);
}

const returned = guarded('a scope', (scope: Scope, value: unknown) => scope.returned(value));
const threw = guarded('a scope', (scope: Scope, error: unknown) => scope.threw(error));

/** Runs `work` in `scope`, ends the scope when the work settles, and gives back what the work gives. */
export function runToEnd<T>(scope: Scope, work: () => T): T {
  let value: T;
  try {
    value = runInScope(scope, work);
  } catch (error) {
    threw(scope, error);
    throw error;
  }
  if (!isThenable(value)) {
    returned(scope, value);
    return value;
  }
  if (Object.getPrototypeOf(value) !== Promise.prototype) return endWhenAwaited(scope, value);
  const derived = follow(scope, value);
  // A promise may carry extras, such as `cancel`.
  for (const key in value) Reflect.set(derived, key, Reflect.get(value, key));
  return derived as T;
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === 'function';
}

// A handler on the side would mark a rejection as handled, so the app gets a promise that rethrows.
function follow(scope: Scope, promise: PromiseLike<unknown>): PromiseLike<unknown> {
  return promise.then(
    (value) => (returned(scope, value), value),
    (error: unknown) => {
      threw(scope, error);
      throw error;
    },
  );
}

const SUBSCRIBERS = ['then', 'catch', 'finally'] as const;
const SDK_SUBSCRIBERS = ['withResponse', 'asResponse'] as const;
type Method = (...args: unknown[]) => PromiseLike<unknown>;

/** A full promise chains on in its own class, whose methods the app may want. A bare thenable may not chain at all. */
function chainable(thenable: PromiseLike<unknown>): PromiseLike<unknown> {
  return 'finally' in thenable ? thenable : new Promise((resolve, reject) => void thenable.then(resolve, reject));
}

/** A promise that was fired and forgotten would hold its scope open for good. */
const neverAwaited = new FinalizationRegistry(guarded('a scope', (scope: Scope) => scope.end('cancelled')));

/**
 * An SDK's own promise has more methods, and starts reading the body when `then` is called. So the app gets the same
 * object, and the scope ends with the first result that the app asks it for.
 */
function endWhenAwaited<T extends PromiseLike<unknown>>(scope: Scope, thenable: T): T {
  const methods = thenable as unknown as Record<string, Method | undefined>;
  const names = [...SUBSCRIBERS, ...SDK_SUBSCRIBERS].filter((name) => typeof methods[name] === 'function');
  const own = names.map((name) => Object.getOwnPropertyDescriptor(thenable, name));

  function subscribe(name: string, args: unknown[]): PromiseLike<unknown> | undefined {
    names.forEach((each, index) =>
      own[index] ? Reflect.defineProperty(thenable, each, own[index]) : Reflect.deleteProperty(thenable, each),
    );
    scope.exemptFromStuck = false;
    neverAwaited.unregister(scope);
    const direct = (SDK_SUBSCRIBERS as readonly string[]).includes(name);
    const followed = runInScope(scope, () => follow(scope, direct ? methods[name]!(...args) : chainable(thenable)));
    return direct ? followed : (followed as unknown as typeof methods)[name]!(...args);
  }

  scope.exemptFromStuck = true;
  neverAwaited.register(thenable, scope, scope);
  for (const name of names) {
    const value = (...args: unknown[]) => subscribe(name, args);
    if (!Reflect.defineProperty(thenable, name, { value, configurable: true, writable: true })) scope.end('ok');
  }
  return thenable;
}

export function openProbe(): Probe {
  const scope = new Scope(currentScope());
  const doubts = (scope.doubts = new Doubts());
  return {
    run: (work) => runInScope(scope, work),
    close() {
      scope.end('ok');
      return doubts.standing().map((trouble) => trouble.call);
    },
    forgive() {
      for (const trouble of [...doubts.standing(), ...scope.standingTroubles()]) trouble.forgiven = true;
    },
  };
}
