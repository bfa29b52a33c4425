// No module hook reaches a bundle, but two frameworks keep their async context in a global. It tells which agent a
// call is in, though not when that agent begins or ends.
import type { AsyncLocalStorage } from 'node:async_hooks';
import { contextStorage, type ScopeSource, scopeSources } from '../../tracking/context.js';
import { Scope } from '../../tracking/scope.js';
import type { Undo } from '../patch.js';
import { isName, safely } from './run.js';

interface NodeConfig {
  metadata?: { langgraph_node?: unknown; langgraph_checkpoint_ns?: unknown };
  /** One object for each run of a node. */
  configurable?: { __pregel_scratchpad?: object };
}

interface AgentsSpan {
  /** Shared by the copies of a span. */
  spanData: { type: string; name?: unknown };
  previousSpan?: AgentsSpan;
}

const LANGCHAIN_STORAGE = Symbol.for('ls:tracing_async_local_storage');
const LANGCHAIN_CONFIG = Symbol.for('lc:child_config');
const AGENTS_STORAGE = Symbol.for('openai.agents.core.asyncLocalStorage');
const TOOL_LOOP_NODES = ['agent', 'tools', 'model_request'];
const MAX_SPANS = 100;

const globals = globalThis as {
  [LANGCHAIN_STORAGE]?: AsyncLocalStorage<{ extra?: { [LANGCHAIN_CONFIG]?: NodeConfig } } | undefined>;
  [AGENTS_STORAGE]?: AsyncLocalStorage<{ span?: AgentsSpan } | undefined>;
};

const labels = new WeakMap<object, Scope>();

function label(key: object | undefined, name: unknown): Scope | undefined {
  if (!key || !isName(name)) return undefined;
  let scope = labels.get(key);
  if (!scope) {
    scope = new Scope(contextStorage.getStore()?.scope, { kind: 'agent', name, fromFramework: true, labelOnly: true });
    labels.set(key, scope);
  }
  return scope;
}

function graphNode(): Scope | undefined {
  const config = globals[LANGCHAIN_STORAGE]?.getStore()?.extra?.[LANGCHAIN_CONFIG];
  const { langgraph_node: node, langgraph_checkpoint_ns: path } = config?.metadata ?? {};
  if (typeof path !== 'string') return undefined;
  // The path is `node:task|node:task`. The nodes of a tool loop work for the node that runs the loop.
  const nodes = path.split('|').map((part) => part.split(':')[0]!);
  const agent = nodes.findLast((it) => !TOOL_LOOP_NODES.includes(it) && !/^\d+$/.test(it)) ?? node;
  return label(config?.configurable?.['__pregel_scratchpad'], agent);
}

function openaiAgent(): Scope | undefined {
  let span = globals[AGENTS_STORAGE]?.getStore()?.span;
  for (let left = MAX_SPANS; span && left > 0; left--, span = span.previousSpan) {
    if (span.spanData.type === 'agent') return label(span.spanData, span.spanData.name);
  }
  return undefined;
}

const SOURCES = { langgraph: safely(graphNode), openaiAgents: safely(openaiAgent) } satisfies Record<
  string,
  ScopeSource
>;

const fallbacks = new Set(Object.values(SOURCES));

/** A framework's module hook has taken hold, and knows better. */
export function hookFitted(framework: keyof typeof SOURCES): void {
  fallbacks.delete(SOURCES[framework]);
  scopeSources.delete(SOURCES[framework]);
}

export function hookBundledFrameworks(): Undo {
  for (const source of fallbacks) scopeSources.add(source);
  return () => fallbacks.forEach((source) => scopeSources.delete(source));
}
