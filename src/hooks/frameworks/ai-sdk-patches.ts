// What the AI SDK's tracing channel leaves out: an agent's id, the app's side of a generation, and those of objects.
import { contextStorage } from '../../tracking/context.js';
import { type ModulePatch, prototypeWith } from '../modules/module-patch.js';
import { before, patch } from '../patch.js';
import { type AiContext, type Caller, Generation } from './ai-sdk-generation.js';
import { replaceFunction } from './replace-function.js';
import { Run, safely } from './run.js';
import { whenRead } from './when-read.js';

interface Telemetry {
  functionId?: unknown;
  isEnabled?: boolean;
}

interface Options {
  abortSignal?: AbortSignal;
  telemetry?: Telemetry;
  experimental_telemetry?: Telemetry;
}

interface TextStream {
  /** Every way of reading the stream begins here. The half that the SDK keeps hides a cancel from the response. */
  teeStream(): unknown;
  getResultPromise(): unknown;
}

type DelayedPromise = Record<'resolve' | 'reject', unknown>;

interface ObjectStream {
  /** Resolved when the provider has accepted the request. */
  _request: DelayedPromise;
  _object: DelayedPromise;
}

type Operation<Result> = (options?: Options) => Result;
type AgentMethod = (this: { id?: unknown }, ...args: unknown[]) => Promise<unknown>;

const callerOf = (options: Options | undefined): Caller => ({ framework: true, signal: options?.abortSignal });

function knowing<T>(known: AiContext, work: () => T): T {
  return contextStorage.run({ ...contextStorage.getStore(), ...known }, work);
}

const watchTextStream = safely((stream: TextStream, caller: Caller) => {
  if (typeof stream.teeStream !== 'function' || typeof stream.getResultPromise !== 'function') return;
  caller.hidesCancel = false;
  before(stream, 'teeStream', () => (caller.hidesCancel = true));
  before(stream, 'getResultPromise', () => (caller.awaitsResult = true));
});

const openObject = safely((options: Options | undefined, caller: Caller, streams: boolean) => {
  const telemetry = options?.telemetry ?? options?.experimental_telemetry;
  const run = telemetry?.isEnabled === false ? undefined : Run.openAgent(telemetry?.functionId);
  return new Generation(run, caller, Infinity, streams);
});

/** The whole of it is one model call, with its retries. */
function runObject<T>({ run, retries }: Generation, work: () => T): T {
  const call = () => contextStorage.run(retries.begin(), work);
  return run ? run.enter(call) : call();
}

const finished = safely((generation: Generation) => generation.finished());
const failed = safely((generation: Generation, error: unknown) => generation.failed(error));

const watchObjectStream = safely((stream: ObjectStream, caller: Caller, generation: Generation) => {
  before(stream._request, 'resolve', () => generation.retries.end());
  before(stream._object, 'resolve', () => generation.finished());
  before(stream._object, 'reject', (error) => generation.failed(error));
  whenRead(stream, ['object'], () => (caller.awaitsResult = true));
});

const WRAPPERS = {
  generateText: (original: Operation<unknown>) => (options?: Options) =>
    knowing({ caller: callerOf(options) }, () => original(options)),

  streamText: (original: Operation<TextStream>) => (options?: Options) => {
    const caller = { ...callerOf(options), hidesCancel: true };
    const stream = knowing({ caller }, () => original(options));
    watchTextStream(stream, caller);
    return stream;
  },

  generateObject: (original: Operation<Promise<unknown>>) => async (options?: Options) => {
    const generation = openObject(options, callerOf(options), false);
    if (!generation) return original(options);
    try {
      const result = await runObject(generation, () => original(options));
      finished(generation);
      return result;
    } catch (error) {
      failed(generation, error);
      throw error;
    }
  },

  streamObject: (original: Operation<ObjectStream>) => (options?: Options) => {
    const caller = callerOf(options);
    const generation = openObject(options, caller, true);
    if (!generation) return original(options);
    try {
      const stream = runObject(generation, () => original(options));
      watchObjectStream(stream, caller, generation);
      return stream;
    } catch (error) {
      failed(generation, error);
      throw error;
    }
  },
};

function patchAgent(prototype: Record<'generate' | 'stream', AgentMethod>): void {
  for (const method of ['generate', 'stream'] as const) {
    patch(
      prototype,
      method,
      (original) =>
        function (...args) {
          return knowing({ agentId: this.id }, () => original.apply(this, args));
        },
    );
  }
}

export const AI_SDK_PATCHES: ModulePatch[] = [
  {
    name: 'ai',
    file: /^ai\/dist\/index\.m?js$/,
    bindings: ['AI_SDK_TELEMETRY_TRACING_CHANNEL', 'ModelAwareToolLoopAgent', 'ToolLoopAgent'],
    apply({ AI_SDK_TELEMETRY_TRACING_CHANNEL: channelName, ModelAwareToolLoopAgent, ToolLoopAgent }) {
      const agent = prototypeWith<Parameters<typeof patchAgent>[0]>(
        ModelAwareToolLoopAgent ?? ToolLoopAgent,
        'generate',
        'stream',
      );
      if (!agent || channelName !== 'ai:telemetry') return false;
      patchAgent(agent);
      return true;
    },
  },
  {
    name: 'ai',
    file: /^ai\/dist\/core-[\w-]+\.js$/,
    bindings: [],
    replaces: Object.keys(WRAPPERS),
    apply(functions) {
      for (const [name, wrap] of Object.entries(WRAPPERS)) replaceFunction<never>(functions, name, wrap);
      return true;
    },
  },
];
