// The OpenAI Agents SDK: its runs, handoffs, tools and retries, whether or not its tracing is on.
import { type Context, contextStorage } from '../../tracking/context.js';
import type { ModulePatch } from '../modules/module-patch.js';
import { patch } from '../patch.js';
import { hookFitted } from './bundled.js';
import { classPatch } from './class-patch.js';
import { aroundSteps, follow, within } from './follow.js';
import { replaceFunction } from './replace-function.js';
import { Retries } from './retries.js';
import { openStep, Run, safely } from './run.js';

interface Agent {
  name?: unknown;
  outputType?: unknown;
}

interface State {
  _currentAgent?: Agent;
  _currentStep?: { type: string; output?: string };
}

interface Result {
  state: State;
  cancelled?: boolean;
  error?: unknown;
  /** Of a streamed run. It never rejects. */
  _getStreamLoopPromise?(): Promise<void> | undefined;
}

interface Runner {
  config?: { workflowName?: string };
  run(agent: Agent, input: unknown, options?: { signal?: AbortSignal }): Promise<Result>;
  emit(event: string, ...args: unknown[]): boolean;
}

interface ModelRequest {
  /** The same for each try. */
  input: unknown;
  modelSettings?: { retry?: { maxRetries?: number } };
  signal?: AbortSignal;
}

interface Model {
  getResponse(request: ModelRequest): Promise<unknown>;
  getStreamedResponse(request: ModelRequest): AsyncGenerator;
}

/** The context of one run. A handoff changes its scope in place, since the run's loop goes on. */
interface RunContext extends Context {
  run: Run;
  turn?: { input: unknown; retries: Retries };
}

type InvokeTool = (invocation?: { tool?: { name?: unknown } }) => Promise<unknown>;

const DEFAULT_WORKFLOW = 'Agent workflow';

const openRun = safely((runner: Runner, agent: Agent, input: unknown): RunContext | undefined => {
  // A resumed run goes on with the agent that was interrupted.
  const { name } = (input as State | undefined)?._currentAgent ?? agent;
  const workflow = runner.config?.workflowName;
  const run = Run.openAgent(name, workflow && workflow !== DEFAULT_WORKFLOW ? workflow : agent.name);
  return run && { scope: run.scope, run };
});

/** `finalOutput` would run the app's schema a second time. */
function outputOf({ _currentStep: step, _currentAgent: agent }: State): unknown {
  if (step?.type !== 'next_step_final_output') return true;
  if (agent?.outputType === 'text' || !step.output) return step.output;
  try {
    return JSON.parse(step.output);
  } catch {
    return step.output;
  }
}

const endRun = safely(({ run, turn }: RunContext, result: Result | undefined, error: unknown, signal?: AbortSignal) => {
  turn?.retries.end(error);
  if (result?.cancelled) run.end('cancelled');
  else if (!result || error) run.threw(error, signal);
  else run.returned(outputOf(result.state));
});

const handOff = safely((next: Agent | undefined) => {
  const context = contextStorage.getStore() as Partial<RunContext> | undefined;
  if (!context?.run) return;
  context.run.handOff(next?.name);
  context.scope = context.run.scope;
});

function patchRunner(prototype: Runner): void {
  patch(
    prototype,
    'run',
    (original) =>
      function (this: Runner, ...args) {
        const context = openRun(this, args[0], args[1]);
        if (!context) return original.apply(this, args);
        const signal = args[2]?.signal;
        return follow(context.run, () => contextStorage.run(context, () => original.apply(this, args)), {
          returned(_, result) {
            const end = () => endRun(context, result, result.error, signal);
            const loop = result._getStreamLoopPromise?.();
            if (loop) void loop.then(end, end);
            else end();
          },
          threw: (_, error) => endRun(context, undefined, error, signal),
        });
      },
  );
  patch(
    prototype,
    'emit',
    (original) =>
      function (this: Runner, event, ...args) {
        if (event === 'agent_handoff') handOff(args[2] as Agent | undefined);
        return original.call(this, event, ...args);
      },
  );
  hookFitted('openaiAgents');
}

/** The runner retries only when its model settings say so. Otherwise the openai SDK's own loop is the call. */
const retriesFor = safely(({ input, modelSettings, signal }: ModelRequest) => {
  const context = contextStorage.getStore() as Partial<RunContext> | undefined;
  const maxRetries = modelSettings?.retry?.maxRetries;
  if (!context?.run || !maxRetries) return undefined;
  if (!context.turn || context.turn.input !== input) {
    context.turn?.retries.end();
    context.turn = { input, retries: new Retries(maxRetries, { framework: true, signal }) };
  }
  return context.turn.retries;
});

async function tryOnce<T>(retries: Retries, work: () => Promise<T>): Promise<T> {
  try {
    const value = await contextStorage.run(retries.begin(), work);
    retries.end();
    return value;
  } catch (error) {
    retries.failed(error);
    throw error;
  }
}

function patchModel(prototype: Model): void {
  patch(
    prototype,
    'getResponse',
    (original) =>
      function (this: Model, ...args) {
        const retries = retriesFor(args[0]);
        return retries ? tryOnce(retries, () => original.apply(this, args)) : original.apply(this, args);
      },
  );
  patch(
    prototype,
    'getStreamedResponse',
    (original) =>
      function (this: Model, ...args) {
        const events = original.apply(this, args);
        const retries = retriesFor(args[0]);
        let steps = 0;
        // The request is made in the first step.
        return retries ? aroundSteps(events, (step) => (steps++ === 0 ? tryOnce(retries, step) : step())) : events;
      },
  );
}

/** It resolves if the tool's error has become a message for the model, and rejects if the run is to fail. */
function watchTool(original: InvokeTool): InvokeTool {
  return (invocation) => within(openStep(invocation?.tool?.name), () => original(invocation));
}

const PACKAGE = '@openai/agents';

export const OPENAI_AGENTS_PATCHES: ModulePatch[] = [
  {
    name: PACKAGE,
    file: /^@openai\/agents-core\/dist\/tool\.m?js$/,
    bindings: ['exports'],
    replaces: ['invokeFunctionTool'],
    apply: (bindings) => replaceFunction(bindings, 'invokeFunctionTool', watchTool),
  },
  classPatch(PACKAGE, /^@openai\/agents-core\/dist\/run\.m?js$/, 'Runner', ['run', 'emit'], patchRunner),
  ...['Responses', 'ChatCompletions'].map((api) =>
    classPatch(
      PACKAGE,
      new RegExp(`^@openai/agents-openai/dist/openai${api}Model\\.m?js$`),
      `OpenAI${api}Model`,
      ['getResponse', 'getStreamedResponse'],
      patchModel,
    ),
  ),
];
