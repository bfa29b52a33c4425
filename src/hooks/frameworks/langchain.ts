// @langchain/core: its retries and shared queues, the chains that the app has named, and tools.
import { ClientCall } from '../../tracking/client-call.js';
import { type Context, contextStorage, currentScope, runInScope } from '../../tracking/context.js';
import { isEmptyValue } from '../../tracking/empty-value.js';
import { listener } from '../../tracking/ledger.js';
import type { Scope } from '../../tracking/scope.js';
import { type ModulePatch, prototypeWith } from '../modules/module-patch.js';
import { patch } from '../patch.js';
import { classPatch } from './class-patch.js';
import { aroundSteps, endWithError, within } from './follow.js';
import { contributionOf, runnableEnding } from './langchain-results.js';
import { isName, openStep, Run, safely } from './run.js';

interface Config {
  runName?: string;
  signal?: AbortSignal;
}

interface Runnable {
  name?: string;
  config?: Config;
  invoke(input: unknown, config?: Config): Promise<unknown>;
  batch(...args: unknown[]): Promise<unknown>;
  _streamIterator(input: unknown, config?: Config): AsyncGenerator;
}

type Callable = (...args: unknown[]) => Promise<unknown>;

interface AsyncCaller {
  maxConcurrency?: number;
  callWithRetries(retries: number, callable: Callable, ...rest: unknown[]): Promise<unknown>;
}

/** Names that LangChain and LangGraph give to their own parts. */
const BUILT_IN_NAME = /^(__|Runnable|Channel|Branch<|prompt$)|StructuredOutput/;

/** `batch` queues whole runnables in an `AsyncCaller`, which is then no retry loop of one model call. */
let queueingBatch = false;
const chainScopes = new WeakSet<Scope>();

/** A queue starts each task in the context of the one that freed its slot. We put back our own part alone. */
function inOwnContext(callable: Callable, client: ClientCall | undefined): Callable {
  const context: Context = { scope: currentScope(), client };
  const scopeId = context.scope?.place.scopeId;
  return (...args) => {
    const call = () => contextStorage.run(context, callable, ...args);
    return scopeId === undefined ? call() : listener.activate(scopeId, call);
  };
}

function patchCaller(prototype: AsyncCaller): void {
  patch(
    prototype,
    'callWithRetries',
    (original) =>
      function (this: AsyncCaller, retries, callable, ...rest) {
        const client = queueingBatch ? undefined : new ClientCall({ framework: true });
        const task = this.maxConcurrency === Infinity ? callable : inOwnContext(callable, client);
        const loop = () => original.call(this, retries, task, ...rest);
        return client ? client.run(loop) : loop();
      },
  );
}

function patchBatch(prototype: Runnable): void {
  patch(
    prototype,
    'batch',
    (original) =>
      function (this: Runnable, ...args) {
        const before = queueingBatch;
        queueingBatch = true;
        try {
          return original.apply(this, args);
        } finally {
          queueingBatch = before;
        }
      },
  );
}

function isOpenAround(scope: Scope | undefined, name: string): boolean {
  return !!scope && (scope.info?.name === name || isOpenAround(scope.parent, name));
}

/** A named chain is an agent, or a step where something other than a chain has named the agent. */
const openChain = safely((runnable: Runnable, config: Config | undefined) => {
  const name = runnable.config?.runName ?? runnable.name ?? config?.runName;
  if (!isName(name) || BUILT_IN_NAME.test(name)) return undefined;
  const parent = currentScope();
  // A run's name is passed down to its parts.
  if (isOpenAround(parent, name)) return undefined;
  if (parent?.place.agent !== undefined && !chainScopes.has(parent)) return Run.open('step', name);
  const run = Run.openAgent(name);
  if (run) chainScopes.add(run.scope);
  return run;
});

const openTool = (tool: Runnable) => openStep(tool.name);

function patchInvoke(prototype: Runnable, open: typeof openChain): void {
  patch(
    prototype,
    'invoke',
    (original) =>
      function (this: Runnable, ...args) {
        const run = open(this, args[1]);
        return within(run, () => original.apply(this, args), run && runnableEnding(args[1]?.signal));
      },
  );
}

const contributes = safely((chunk: unknown) => !isEmptyValue(contributionOf(chunk)));

function followStream(run: Run, chunks: AsyncGenerator, signal: AbortSignal | undefined): AsyncGenerator {
  let gaveOutput: boolean | undefined;
  run.stream();
  return aroundSteps(chunks, async (step, leaving) => {
    run.busy(1);
    try {
      const result = await runInScope(run.scope, step);
      if (leaving) run.end('cancelled');
      else if (result.done) run.returned(gaveOutput || undefined);
      else gaveOutput ||= contributes(result.value);
      return result;
    } catch (error) {
      endWithError(run, error, runnableEnding(signal));
      throw error;
    } finally {
      run.busy(-1);
    }
  });
}

function patchStream(prototype: Runnable): void {
  patch(
    prototype,
    '_streamIterator',
    (original) =>
      function (this: Runnable, ...args) {
        const chunks = original.apply(this, args);
        const run = openChain(this, args[1]);
        return run ? followStream(run, chunks, args[1]?.signal) : chunks;
      },
  );
}

const PACKAGE = '@langchain/core';
const CHAINS = ['RunnableBinding', 'RunnableSequence', 'RunnableLambda'];

export const LANGCHAIN_PATCHES: ModulePatch[] = [
  classPatch(
    PACKAGE,
    /^@langchain\/core\/dist\/utils\/async_caller\.c?js$/,
    'AsyncCaller',
    ['callWithRetries'],
    patchCaller,
  ),
  {
    name: PACKAGE,
    file: /^@langchain\/core\/dist\/runnables\/base\.c?js$/,
    bindings: ['Runnable', ...CHAINS],
    apply(bindings) {
      const base = prototypeWith<Runnable>(bindings.Runnable, 'batch');
      const chains = CHAINS.flatMap((it) => prototypeWith<Runnable>(bindings[it], 'invoke', '_streamIterator') ?? []);
      if (base) patchBatch(base);
      for (const chain of chains) {
        patchInvoke(chain, openChain);
        patchStream(chain);
      }
      return !!base && chains.length === CHAINS.length;
    },
  },
  classPatch<Runnable>(PACKAGE, /^@langchain\/core\/dist\/tools\/index\.c?js$/, 'StructuredTool', ['invoke'], (tool) =>
    patchInvoke(tool, openTool),
  ),
];
