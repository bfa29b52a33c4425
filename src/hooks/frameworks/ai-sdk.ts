// The Vercel AI SDK publishes its work on a tracing channel, which reaches us from a bundle too.
import { now } from '../../platform/clock.js';
import { TIMER_SLACK } from '../../tracking/attempt.js';
import { contextStorage, currentScope } from '../../tracking/context.js';
import { isAbort } from '../../tracking/thrown.js';
import type { Undo } from '../patch.js';
import { type AiContext, type Caller, Generation } from './ai-sdk-generation.js';
import { Retries } from './retries.js';
import { isName, Run, safely } from './run.js';

const DEFAULT_RETRIES = 2;
/** Without the module hook, we cannot tell a stream that was left by `break` from one that was never read. */
const UNSEEN_CALLER: Caller = { framework: true, hidesCancel: true };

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

/**
 * What to do when the work of a message ends. None may hold its message: a minor collection would then keep the entry,
 * and with it the prompt and the answer.
 */
const endings = new WeakMap<Message, (ended: Message) => void>();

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
  const { type, event } = message;
  const startedAt = event.timeout ? now() : 0;
  const run = openAgent(message, context);
  const caller = context?.caller ?? UNSEEN_CALLER;
  const generation = new Generation(run, caller, event.maxRetries ?? DEFAULT_RETRIES, type === 'streamText');
  endings.set(message, (ended) =>
    'error' in ended ? generation.failed(errorOf(ended, startedAt)) : generation.finished(),
  );
  return { scope: run?.scope ?? currentScope(context), generation };
}

/** One try of a model call. Tools run outside it, so their own model calls are not taken for its retries. */
function startTry(message: Message, { run, retries }: Generation): AiContext {
  run?.busy(1);
  endings.set(message, (ended) => {
    run?.busy(-1);
    if ('error' in ended) retries.failed(ended.error, ended.error?.isRetryable !== false);
    else retries.end();
  });
  return retries.begin();
}

/** An operation that is one model call, with its retries. */
function startCall(message: Message): AiContext {
  const retries = new Retries(Infinity, { framework: true });
  endings.set(message, ({ error }) => retries.end(error));
  return retries.begin();
}

function startTool(message: Message, generation: Generation | undefined): AiContext {
  const tool = Run.open('step', message.event.toolCall?.toolName);
  generation?.run?.busy(1);
  endings.set(message, (ended) => {
    generation?.run?.busy(-1);
    const output = ended.result?.output;
    if ('error' in ended) tool?.threw(ended.error);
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

const end = safely((message: unknown) => endings.get(message as Message)?.(message as Message));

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
