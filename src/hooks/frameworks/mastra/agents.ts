import { contextStorage, currentScope } from '../../../tracking/context.js';
import type { Scope } from '../../../tracking/scope.js';
import { before, patch } from '../../patch.js';
import { type Ending, endWithValue, within } from '../follow.js';
import { Retries } from '../retries.js';
import { openStep, Run, safely } from '../run.js';
import { whenRead } from '../when-read.js';

export type Method<Result> = (...args: unknown[]) => Promise<Result>;

interface Answer {
  text?: unknown;
  object?: unknown;
  toolCalls?: unknown[];
  files?: unknown[];
  finishReason?: unknown;
  tripwire?: unknown;
}

interface Stream {
  status: string;
  error?: unknown;
  /** Unlike the public promises, these do not start reading the stream. */
  _waitUntilFinished(): Promise<void>;
  _getImmediateText(): string;
  _getImmediateObject(): unknown;
  _getImmediateToolCalls(): unknown[];
  getFullOutput(): Promise<unknown>;
}

type Tools = Record<string, { execute?: Method<unknown> } | undefined>;

interface Agent {
  id?: unknown;
  name?: unknown;
  generate: Method<Answer>;
  resumeGenerate: Method<Answer>;
  stream: Method<Stream>;
  resumeStream: Method<Stream>;
  convertTools: Method<Tools>;
}

interface AgentRun {
  run: Run;
  signal: AbortSignal | undefined;
  retries: Retries;
}

const agentRuns = new WeakMap<Scope, AgentRun>();
const watchedTools = new WeakSet<object>();

export function currentAgent() {
  const scope = currentScope();
  return scope && agentRuns.get(scope);
}

const openAgent = safely((agent: Agent, options: unknown) => {
  const run = Run.openAgent(agent.name ?? agent.id);
  const signal = (options as { abortSignal?: AbortSignal } | undefined)?.abortSignal;
  if (run)
    agentRuns.set(run.scope, {
      run,
      signal,
      retries: new Retries(Infinity, { framework: true, hidesCancel: true, signal }),
    });
  return run;
});

/** An abort ends an agent without an error. */
export function endRetries(agent: AgentRun | undefined, error?: unknown): void {
  agent?.retries.end(error ?? agent.signal?.reason);
}

/** The step holds one layer of retries, and the models to fall back to. When all have failed, Mastra may run it again. */
export async function runModelStep({ retries }: AgentRun, runStep: () => Promise<unknown>): Promise<unknown> {
  const result = await contextStorage.run(retries.begin(), runStep);
  if (retries.call?.event) retries.end();
  return result;
}

const ANSWER: Ending<Answer> = {
  returned(run, { text, object, toolCalls, files, finishReason, tripwire }) {
    const agent = agentRuns.get(run.scope);
    endRetries(agent);
    if (agent?.signal?.aborted) return stopped(run);
    const waitsOrRefused = finishReason === 'suspended' || !!tripwire;
    run.returned(waitsOrRefused || (object ?? [text, toolCalls?.length || undefined, files?.length || undefined]));
  },
  threw(run, error) {
    const agent = agentRuns.get(run.scope);
    endRetries(agent, error);
    run.threw(error, agent?.signal);
  },
};

function stopped(run: Run): void {
  const signal = agentRuns.get(run.scope)?.signal;
  if (signal?.aborted) run.threw(signal.reason, signal);
  else run.end('cancelled');
}

/** `awaited` says that the app has asked for a promise of the result, which rejects if the stream fails. */
function endStream(run: Run, stream: Stream, awaited: boolean): void {
  endRetries(agentRuns.get(run.scope), stream.error);
  const toolCalls = stream._getImmediateToolCalls().length || undefined;
  const output = stream._getImmediateObject() ?? [stream._getImmediateText(), toolCalls];
  if (stream.status === 'canceled') stopped(run);
  else if (stream.status !== 'failed' && !stream.error) run.returned(stream.status === 'success' ? output : true);
  else if (awaited) run.threw(stream.error);
  else run.failedInSilence(stream.error, output);
}

const STREAM: Ending<Stream> = {
  returned(run, stream) {
    let awaited = false;
    whenRead(stream, ['text', 'object'], () => (awaited = true));
    before(stream, 'getFullOutput', () => (awaited = true));
    run.stream();
    const ending = { returned: () => endStream(run, stream, awaited) };
    void stream._waitUntilFinished().then(() => endWithValue(run, stream, ending));
  },
  threw: ANSWER.threw,
};

/** Mastra hands a tool's error to the model, whether it was thrown or returned. */
const TOOL: Ending<unknown> = { threw: (run, error) => run.caught(error) };

/** These are Mastra's own copies of the tools, made for each request. A tool may start while the model still streams. */
const watchTools = safely((tools: Tools) => {
  const agent = currentAgent()?.run;
  for (const [name, tool] of Object.entries(tools)) {
    const execute = tool?.execute;
    if (!tool || typeof execute !== 'function' || watchedTools.has(tool)) continue;
    watchedTools.add(tool);
    tool.execute = async function (this: unknown, ...args) {
      agent?.busy(1);
      try {
        return await within(openStep(name), () => execute.apply(this, args), TOOL);
      } finally {
        agent?.busy(-1);
      }
    };
  }
});

export function patchAgent(prototype: Agent): void {
  function watch<Result>(original: Method<Result>, ending: Ending<Result>): Method<Result> {
    return function (this: Agent, ...args) {
      return within(openAgent(this, args[1]), () => original.apply(this, args), ending);
    };
  }
  for (const method of ['generate', 'resumeGenerate'] as const) patch(prototype, method, (it) => watch(it, ANSWER));
  for (const method of ['stream', 'resumeStream'] as const) patch(prototype, method, (it) => watch(it, STREAM));
  patch(
    prototype,
    'convertTools',
    (original) =>
      async function (this: Agent, ...args) {
        const tools = await original.apply(this, args);
        watchTools(tools);
        return tools;
      },
  );
}
