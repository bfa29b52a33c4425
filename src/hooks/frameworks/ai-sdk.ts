// The Vercel AI SDK publishes its work on a tracing channel, which reaches us from a bundle too.
import type { CallEvent } from '../../events/events.js';
import { isFailure } from '../../events/outcomes.js';
import { now } from '../../platform/clock.js';
import { TIMER_SLACK } from '../../tracking/attempt.js';
import { type Context, contextStorage, currentScope } from '../../tracking/context.js';
import { isAbort } from '../../tracking/thrown.js';
import { type ModulePatch, prototypeWith } from '../modules/module-patch.js';
import { patch, type Undo } from '../patch.js';
import { Retries } from './retries.js';
import { isName, Run, safely } from './run.js';

const DEFAULT_RETRIES = 2;

interface Message {
  type: string;
  event: {
    functionId?: unknown;
    maxRetries?: number;
    timeout?: number | { totalMs?: number };
    tools?: object;
    toolCall?: { toolName?: unknown };
  };
  result?: { output?: { type?: string; error?: unknown } };
  error?: { isRetryable?: boolean };
}

interface Generation {
  /** Absent for what is no more than a model call. */
  run: Run | undefined;
  retries: Retries;
}

interface AiContext extends Context {
  generation?: Generation;
  /** The id of the `ToolLoopAgent` that is about to generate, which the channel leaves out. */
  agentId?: unknown;
}

/** What to do when the work of a message ends. */
const endings = new WeakMap<Message, () => void>();

/** The channel does not carry a stream's text, so a result is judged by the last answer on the wire. */
function gaveOutput(event: CallEvent | undefined): boolean {
  if (!event) return true;
  if (event.outcome === 'empty' || event.reasoningOnly) return false;
  const cutShort = isFailure(event.outcome) || event.outcome === 'truncated' || event.outcome === 'filtered';
  return !cutShort || !!(event.usage?.output || event.estimated?.output);
}

function openAgent({ type, event }: Message, context: AiContext | undefined): Run | undefined {
  const name = [event.functionId, context?.agentId].find(isName);
  if (name) return Run.openAgent(name);
  const loops = Object.keys(event.tools ?? {}).length > 0;
  return loops && currentScope()?.place.agent === undefined ? Run.openAgent(type) : undefined;
}

/** When its timeout ends a wait between tries, the SDK throws a plain abort. */
function errorOf({ error, event: { timeout } }: Message, startedAt: number): unknown {
  const limitMs = typeof timeout === 'object' ? timeout?.totalMs : timeout;
  const timedOut = !!limitMs && now() - startedAt >= limitMs * TIMER_SLACK && isAbort(error);
  return timedOut ? new DOMException('', 'TimeoutError') : error;
}

function startGeneration(message: Message, context: AiContext | undefined): AiContext {
  const streams = message.type === 'streamText';
  const startedAt = now();
  const run = openAgent(message, context);
  const retries = new Retries(message.event.maxRetries ?? DEFAULT_RETRIES, { hidesCancel: true });
  if (streams) run?.stream();
  endings.set(message, () => {
    const error = errorOf(message, startedAt);
    retries.end(error);
    const last = retries.call?.event;
    const output = gaveOutput(last) || undefined;
    const failed = isFailure(last?.outcome ?? 'ok');
    if (streams && (failed || 'error' in message)) run?.failedInSilence(error, output);
    else if ('error' in message) run?.threw(error);
    else run?.returned(output);
  });
  return { scope: run?.scope ?? currentScope(), generation: { run, retries } };
}

/** One try of a model call. Tools run outside it, so their own model calls are not taken for its retries. */
function startTry(message: Message, { run, retries }: Generation): AiContext {
  const client = retries.begin();
  run?.busy(1);
  endings.set(message, () => {
    run?.busy(-1);
    if ('error' in message) retries.failed(message.error, message.error?.isRetryable !== false);
    else retries.end();
  });
  return { scope: client.scope, client };
}

/** An operation that is one model call, with its retries. */
function startCall(message: Message): AiContext {
  const retries = new Retries(Infinity);
  const client = retries.begin();
  endings.set(message, () => retries.end(message.error));
  return { scope: client.scope, client };
}

function startTool(message: Message, generation: Generation | undefined): AiContext {
  const tool = Run.open('step', message.event.toolCall?.toolName);
  generation?.run?.busy(1);
  endings.set(message, () => {
    generation?.run?.busy(-1);
    const output = message.result?.output;
    if ('error' in message) tool?.threw(message.error);
    else if (output?.type === 'tool-error') tool?.caught(output.error);
    else tool?.end('ok');
  });
  return { scope: tool?.scope ?? currentScope() };
}

const start = safely((message: Message, context: AiContext | undefined): AiContext | undefined => {
  switch (message.type) {
    case 'generateText':
    case 'streamText':
      return startGeneration(message, context);
    case 'languageModelCall':
      return context?.generation && startTry(message, context.generation);
    case 'executeTool':
      return startTool(message, context?.generation);
    case 'embed':
    case 'rerank':
      return startCall(message);
    default:
      return undefined;
  }
});

const end = safely((message: unknown) => endings.get(message as Message)?.());

export function hookAiSdk(): Undo {
  const { channel } = process.getBuiltinModule('node:diagnostics_channel');
  const started = channel('tracing:ai:telemetry:start');
  const ended = channel('tracing:ai:telemetry:asyncEnd');
  started.bindStore(contextStorage, (message) => {
    const context = contextStorage.getStore();
    return start(message as Message, context) ?? context ?? {};
  });
  ended.subscribe(end);
  return () => {
    started.unbindStore(contextStorage);
    ended.unsubscribe(end);
  };
}

type Generate = (this: { id?: unknown }, ...args: unknown[]) => Promise<unknown>;

export const AI_SDK_PATCH: ModulePatch = {
  name: 'ai',
  file: /^ai\/dist\/index\.m?js$/,
  bindings: ['AI_SDK_TELEMETRY_TRACING_CHANNEL', 'ModelAwareToolLoopAgent', 'ToolLoopAgent'],
  apply({ AI_SDK_TELEMETRY_TRACING_CHANNEL: channelName, ModelAwareToolLoopAgent, ToolLoopAgent }) {
    const agent = prototypeWith<Record<'generate' | 'stream', Generate>>(
      ModelAwareToolLoopAgent ?? ToolLoopAgent,
      'generate',
      'stream',
    );
    if (!agent || channelName !== 'ai:telemetry') return false;
    for (const method of ['generate', 'stream'] as const) {
      patch(
        agent,
        method,
        (original) =>
          function (...args) {
            const context: AiContext = { scope: currentScope(), agentId: this.id };
            return contextStorage.run(context, () => original.apply(this, args));
          },
      );
    }
    return true;
  },
};
