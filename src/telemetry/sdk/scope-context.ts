import { createContextKey, trace, type Context, type Span } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';

const ENTERED_IN_SCOPE = createContextKey('ratewatch: the scope in which this context was entered');

export interface ScopeSpans {
  currentScopeId(): number | undefined;
  spanOf(scopeId: number): Span | undefined;
}

/**
 * Makes the current scope's span the active one, unless the app has entered a context of its own since the scope began.
 * That nests a tool's requests under a framework's agent, whose function we never get to wrap.
 */
export class ScopeContextManager extends AsyncLocalStorageContextManager {
  readonly #scopes: ScopeSpans;
  #asking = false;

  constructor(scopes: ScopeSpans) {
    super();
    this.#scopes = scopes;
  }

  override active(): Context {
    const context = super.active();
    const scopeId = this.#scopeId();
    if (scopeId === undefined || context.getValue(ENTERED_IN_SCOPE) === scopeId) return context;
    const span = this.#scopes.spanOf(scopeId);
    return span ? trace.setSpan(context, span) : context;
  }

  override with<Args extends unknown[], Work extends (...args: Args) => ReturnType<Work>>(
    context: Context,
    work: Work,
    thisArg?: ThisParameterType<Work>,
    ...args: Args
  ): ReturnType<Work> {
    const scopeId = this.#scopeId();
    const marked =
      context.getValue(ENTERED_IN_SCOPE) === scopeId ? context : context.setValue(ENTERED_IN_SCOPE, scopeId);
    return super.with(marked, work, thisArg, ...args);
  }

  /** Finding a framework's scope may open it, which asks for the active context in turn. */
  #scopeId(): number | undefined {
    if (this.#asking) return undefined;
    this.#asking = true;
    try {
      return this.#scopes.currentScopeId();
    } finally {
      this.#asking = false;
    }
  }
}
