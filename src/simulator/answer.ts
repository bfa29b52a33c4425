import type { Reply } from './options.js';
import type { Answer, Finish, SimulatedRequest, ToolCall } from './types.js';

export type TokenCounter = (text: string) => number;
export const fourCharactersEach: TokenCounter = (text) => Math.ceil(text.length / 4);

const GREETING = 'Hello from the simulator.';
const REFUSAL = 'I cannot help with that.';
/** One token, to a real tokenizer as well as to ours. */
const FILLER = ' and';
const DEFAULT_CHUNKS = 3;

function split(text: string, chunks: number): string[] {
  const characters = Array.from(text);
  const length = Math.min(chunks, characters.length);
  const edge = (index: number) => Math.floor((index * characters.length) / length);
  return Array.from({ length }, (_, index) => characters.slice(edge(index), edge(index + 1)).join(''));
}

function wholeText({ text, refusal, empty, toolCall, outputTokens, chunks }: Reply): string {
  if (text !== undefined) return text;
  if (refusal) return refusal === true ? REFUSAL : refusal;
  if (outputTokens !== undefined) return FILLER.repeat(outputTokens);
  if (empty || toolCall) return '';
  return chunks === undefined ? GREETING : FILLER.repeat(chunks);
}

function finishOf(reply: Reply, toolCalls: ToolCall[]): Finish {
  if (reply.outputLimit) return 'length';
  if (reply.refusal) return 'refusal';
  return toolCalls.length > 0 ? 'tool' : 'stop';
}

/** Works out what the model says to a request. Text that passes the request's output limit is cut there. */
export function composeAnswer(reply: Reply, request: SimulatedRequest, countTokens: TokenCounter): Answer {
  const toolCalls = [reply.toolCall ?? []].flat().map((call, index) => ({
    id: `call_${request.id}_${index}`,
    name: call.name,
    input: call.arguments ?? {},
  }));
  const whole = wholeText(reply);
  const wholeTokens = countTokens(whole);
  const textTokens = Math.min(wholeTokens, request.maxTokens ?? Infinity);
  const overran = textTokens < wholeTokens;
  const text = overran ? whole.slice(0, Math.floor((whole.length * textTokens) / wholeTokens)) : whole;

  const given = reply.usage || {};
  const { cacheRead = 0, cacheWrite = 0, reasoning = reply.reasoning ? countTokens(reply.reasoning) : 0 } = given;
  const toolTokens = toolCalls.reduce((sum, call) => sum + countTokens(call.name + JSON.stringify(call.input)), 0);
  const {
    input = Math.max(request.inputTokens, cacheRead + cacheWrite),
    output = textTokens + toolTokens + reasoning,
  } = given;
  return {
    text,
    pieces: request.stream ? split(text, reply.chunks ?? DEFAULT_CHUNKS) : [],
    reasoning: reply.reasoning,
    toolCalls,
    finish: overran ? 'length' : finishOf(reply, toolCalls),
    finishReason: reply.finishReason,
    usage: { input, output, cacheRead, cacheWrite, reasoning },
    reportsUsage: reply.usage !== false,
  };
}
