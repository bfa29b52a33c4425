// How the results and errors of LangChain and LangGraph are read.
import type { Ending } from './follow.js';

interface Message {
  content: unknown;
  tool_calls?: unknown[];
  tool_call_chunks?: unknown[];
  additional_kwargs?: { refusal?: unknown; audio?: unknown; function_call?: unknown; tool_outputs?: unknown };
}

interface Command {
  update?: unknown;
  goto?: unknown;
}

const MAX_DEPTH = 3;
const MAX_FIELDS = 100;
const TEXT_BLOCKS: unknown[] = ['text', 'reasoning', 'thinking'];

function isMessage(value: unknown): value is Message {
  return typeof (value as { _getType?: unknown } | undefined)?._getType === 'function';
}

function saysSomething({ content, tool_calls, tool_call_chunks, additional_kwargs: extra }: Message): boolean {
  if (tool_calls?.length || tool_call_chunks?.length) return true;
  if (extra?.refusal || extra?.audio || extra?.function_call || extra?.tool_outputs) return true;
  const blocks = (Array.isArray(content) ? content : [{ type: 'text', text: content }]) as Record<string, unknown>[];
  return blocks.some(({ type, text }) => !TEXT_BLOCKS.includes(type) || /\S/.test(String(text ?? '')));
}

/** What a result contributes, as plain values that can be judged empty. Of a conversation, that is its last message. */
export function contributionOf(value: unknown, depth = 0): unknown {
  if (typeof value !== 'object' || value === null || depth > MAX_DEPTH) return value;
  if (isMessage(value)) return saysSomething(value) || undefined;
  if (Array.isArray(value)) return isMessage(value.at(-1)) ? contributionOf(value.at(-1)) : value;
  if (Object.getPrototypeOf(value) !== Object.prototype) {
    const { update, goto } = value as Command;
    return 'lg_name' in value && value.lg_name === 'Command' ? [goto, contributionOf(update, depth + 1)] : value;
  }
  const keys = Object.keys(value);
  if (keys.length > MAX_FIELDS) return value;
  return keys.map((key) => {
    const field = Object.getOwnPropertyDescriptor(value, key)!;
    return field.get ?? contributionOf(field.value, depth + 1);
  });
}

/** LangGraph throws to interrupt for human input, and to pass a command to a parent graph. Neither is a failure. */
export function runnableEnding(signal: AbortSignal | undefined): Ending<unknown> {
  return {
    returned: (run, value) => run.returned(run.scope.info?.kind === 'agent' ? contributionOf(value) : true),
    threw(run, error) {
      if ((error as { is_bubble_up?: unknown } | undefined)?.is_bubble_up === true) run.end('ok');
      else run.threw(error, signal);
    },
  };
}
