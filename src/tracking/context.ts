import { AsyncLocalStorage } from 'node:async_hooks';
import type { Attempt } from './attempt.js';
import type { ClientCall } from './client-call.js';
import type { Passage } from './gate.js';
import type { Scope } from './scope.js';

/** What the running code is part of. */
export interface Context {
  scope?: Scope;
  client?: ClientCall;
  /** The request that a `fetch` around this code is making. */
  fetching?: Attempt;
  passage?: Passage;
}

export const contextStorage = new AsyncLocalStorage<Context>();

/** Finds the current scope in a framework's own async context, where we cannot wrap the function that it runs. */
export type ScopeSource = () => Scope | undefined;

export const scopeSources = new Set<ScopeSource>();

export function currentScope(context = contextStorage.getStore()): Scope | undefined {
  let scope = context?.scope;
  if (scopeSources.size === 0) return scope;
  for (const source of scopeSources) {
    const found = source();
    // Of two scopes around the same code, the inner one was opened later.
    if (found && found.id > (scope?.id ?? 0)) scope = found;
  }
  return scope;
}

export function runInScope<T>(scope: Scope, work: () => T): T {
  return contextStorage.run({ scope }, work);
}
