// A graph's loop runs at its own pace, however its stream is read, so that is what we follow.
import { currentScope } from '../../tracking/context.js';
import { patch } from '../patch.js';
import { hookFitted } from './bundled.js';
import { classPatch } from './class-patch.js';
import { within } from './follow.js';
import { contributionOf, runnableEnding } from './langchain-results.js';
import { isName, Run, safely } from './run.js';

interface Config {
  runName?: string;
  signal?: AbortSignal;
}

interface Graph {
  name?: string;
  nodes: Record<string, unknown>;
  _runLoop(params: { config: Config; loop: Loop }): Promise<unknown>;
}

interface Task {
  name: string;
  proc: { invoke(input: unknown, config?: Config): Promise<unknown> };
}

interface Runner {
  loop: Loop;
  _executeTasksWithRetry(tasks: Task[], ...rest: unknown[]): unknown;
}

interface Loop {
  output?: { messages?: unknown };
  acceptPush(...args: unknown[]): Promise<Task | undefined>;
  scheduleErrorHandler(...args: unknown[]): Task | undefined;
}

const DEFAULT_NAME = 'LangGraph';

/** The runs of graphs that are one agent, with their nodes for its steps. */
const toolLoops = new WeakSet<Loop>();
const watchedTasks = new WeakSet<Task>();

/** The shape of `createReactAgent` and of LangChain's `createAgent`. */
function isToolLoop({ nodes }: Graph): boolean {
  return 'model_request' in nodes || ('agent' in nodes && 'tools' in nodes);
}

const openGraph = safely((graph: Graph, config: Config, loop: Loop) => {
  const place = currentScope()?.place ?? {};
  // A subgraph may inherit its `runName` from the node that calls it.
  const names = place.agent === undefined ? [config.runName, graph.name] : [graph.name];
  const name = names.find((it) => isName(it) && it !== DEFAULT_NAME);
  if (!isToolLoop(graph)) return Run.openFlow(name ?? (place.pipeline === undefined ? DEFAULT_NAME : undefined));
  toolLoops.add(loop);
  const isOwnAgent = place.agent === undefined || (name !== undefined && name !== place.agent);
  return isOwnAgent ? Run.openAgent(name ?? 'agent', name ?? DEFAULT_NAME) : undefined;
});

function patchGraph(prototype: Graph): void {
  patch(
    prototype,
    '_runLoop',
    (original) =>
      function (this: Graph, params) {
        const { config, loop } = params;
        return within(openGraph(this, config, loop), () => original.call(this, params), {
          ...runnableEnding(config?.signal),
          returned: (run) => run.returned(contributionOf(loop.output?.messages ?? true)),
        });
      },
  );
}

const openNode = safely((name: string, loop: Loop) => Run.open(toolLoops.has(loop) ? 'step' : 'agent', name));

/** Each try of a node with a retry policy gets a scope of its own. */
const watchTask = safely((task: Task | undefined, loop: Loop) => {
  if (!task || task.name === '__start__' || watchedTasks.has(task)) return;
  watchedTasks.add(task);
  const { name, proc } = task;
  const invoke: Task['proc']['invoke'] = (input, config) =>
    within(openNode(name, loop), () => proc.invoke(input, config), runnableEnding(config?.signal));
  // The node's own runnable may be shared by other runs, so the task gets a copy. An heir would cost ten times as much.
  task.proc = Object.assign(Object.create(Object.getPrototypeOf(proc)) as object, proc, { invoke });
});

function patchRunner(prototype: Runner): void {
  patch(
    prototype,
    '_executeTasksWithRetry',
    (original) =>
      function (this: Runner, tasks, ...rest) {
        if (Array.isArray(tasks)) for (const task of tasks) watchTask(task, this.loop);
        return original.call(this, tasks, ...rest);
      },
  );
  hookFitted('langgraph');
}

/** The tasks of the functional API, and error handlers, join a step that has already begun. */
function patchLoop(prototype: Loop): void {
  const watched = (task: Task | undefined, loop: Loop) => (watchTask(task, loop), task);
  patch(
    prototype,
    'acceptPush',
    (original) =>
      async function (this: Loop, ...args) {
        return watched(await original.apply(this, args), this);
      },
  );
  if (typeof prototype.scheduleErrorHandler !== 'function') return;
  patch(
    prototype,
    'scheduleErrorHandler',
    (original) =>
      function (this: Loop, ...args) {
        return watched(original.apply(this, args), this);
      },
  );
}

const PACKAGE = '@langchain/langgraph';
const pregel = (file: string) => new RegExp(`^${PACKAGE}/dist/pregel/${file}\\.c?js$`);

export const LANGGRAPH_PATCHES = [
  classPatch(PACKAGE, pregel('index'), 'Pregel', ['_runLoop'], patchGraph),
  classPatch(PACKAGE, pregel('runner'), 'PregelRunner', ['_executeTasksWithRetry'], patchRunner),
  classPatch(PACKAGE, pregel('loop'), 'PregelLoop', ['acceptPush'], patchLoop),
];
