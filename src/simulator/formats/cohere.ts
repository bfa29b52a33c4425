import { CHUNK_END, type Answer, type Format, type Json, type SimulatedRequest, type StreamEvents } from '../types.js';
import { functionCall } from './openai-chat.js';
import { EVENT_STREAM, finishReason, namedSse, SSE_COMMENT } from './wire.js';

const FINISH = { stop: 'COMPLETE', tool: 'TOOL_CALL', length: 'MAX_TOKENS', refusal: 'COMPLETE' };

function usageOf({ usage, reportsUsage }: Answer): Json | undefined {
  const counts = { input_tokens: usage.input, output_tokens: usage.output };
  return reportsUsage
    ? { billed_units: counts, tokens: counts, cached_tokens: usage.cacheRead || undefined }
    : undefined;
}

function* events(answer: Answer, request: SimulatedRequest): StreamEvents {
  let index = 0;
  function* block(type: 'thinking' | 'text', pieces: string[]): StreamEvents {
    yield { type: 'content-start', index, delta: { message: { content: { type, [type]: '' } } } };
    for (const piece of pieces)
      yield* [{ type: 'content-delta', index, delta: { message: { content: { [type]: piece } } } }, CHUNK_END] as const;
    yield { type: 'content-end', index: index++ };
  }

  const message = { role: 'assistant', content: [], tool_plan: '', tool_calls: [], citations: [] };
  yield { id: `sim-${request.id}`, type: 'message-start', delta: { message } };
  if (answer.reasoning) yield* block('thinking', [answer.reasoning]);
  if (answer.text) yield* block('text', answer.pieces);
  for (const [position, call] of answer.toolCalls.entries()) {
    yield* [
      { type: 'tool-call-start', index: position, delta: { message: { tool_calls: functionCall(call) } } },
      CHUNK_END,
    ] as const;
    yield { type: 'tool-call-end', index: position };
  }
  yield { type: 'message-end', delta: { finish_reason: finishReason(answer, FINISH), usage: usageOf(answer) } };
}

export const cohereChat: Format = {
  api: 'cohere.chat',
  route: (pathname) => (pathname.endsWith('/v2/chat') ? { provider: 'cohere' } : undefined),
  prompt: ({ messages }) => [messages],
  maxTokens: ({ max_tokens }) => max_tokens,
  body(answer, request) {
    const content = [
      ...(answer.reasoning ? [{ type: 'thinking', thinking: answer.reasoning }] : []),
      ...(answer.text ? [{ type: 'text', text: answer.text }] : []),
    ];
    const calls = answer.toolCalls.map(functionCall);
    const message = { role: 'assistant', content, tool_calls: calls.length > 0 ? calls : undefined };
    return { id: `sim-${request.id}`, message, finish_reason: finishReason(answer, FINISH), usage: usageOf(answer) };
  },
  stream: {
    contentType: EVENT_STREAM,
    events,
    frame: namedSse,
    trailer: 'data: [DONE]\n\n',
    keepAlive: SSE_COMMENT,
    errorFrame: ({ message }) => namedSse({ type: 'message-end', delta: { finish_reason: 'ERROR', error: message } }),
  },
};
