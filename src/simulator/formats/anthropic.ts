import {
  CHUNK_END,
  type Answer,
  type Format,
  type Json,
  type Route,
  type SimulatedRequest,
  type StreamEvents,
} from '../types.js';
import { EVENT_STREAM, finishReason, namedSse } from './wire.js';

const FINISH = { stop: 'end_turn', tool: 'tool_use', length: 'max_tokens', refusal: 'refusal' };
const SIGNATURE = 'c2ltdWxhdGVk';

function usageOf({ usage, reportsUsage }: Answer): Json | undefined {
  if (!reportsUsage) return undefined;
  return {
    input_tokens: usage.input - usage.cacheRead - usage.cacheWrite,
    cache_creation_input_tokens: usage.cacheWrite,
    cache_read_input_tokens: usage.cacheRead,
    output_tokens: usage.output,
    output_tokens_details: usage.reasoning ? { thinking_tokens: usage.reasoning } : undefined,
  };
}

/** Each content block: whole, as a stream opens it, and the deltas that fill it. */
function blocksOf({ reasoning, text, pieces, toolCalls }: Answer) {
  const blocks: { whole: Json; blank: Json; deltas: Json[] }[] = [];
  if (reasoning) {
    const whole = { type: 'thinking', thinking: reasoning, signature: SIGNATURE };
    blocks.push({ whole, blank: { thinking: '' }, deltas: [{ type: 'thinking_delta', thinking: reasoning }] });
  }
  if (text)
    blocks.push({
      whole: { type: 'text', text },
      blank: { text: '' },
      deltas: pieces.map((piece) => ({ type: 'text_delta', text: piece })),
    });
  for (const call of toolCalls) {
    const deltas = [{ type: 'input_json_delta', partial_json: JSON.stringify(call.input) }];
    blocks.push({ whole: { type: 'tool_use', ...call }, blank: { input: {} }, deltas });
  }
  return blocks;
}

const envelope = ({ id, model }: SimulatedRequest) => ({
  id: `msg_sim${id}`,
  type: 'message',
  role: 'assistant',
  model,
});
const ending = (answer: Answer) => ({ stop_reason: finishReason(answer, FINISH), stop_sequence: null });

export function* messageEvents(answer: Answer, request: SimulatedRequest): StreamEvents {
  const usage = usageOf({
    ...answer,
    usage: { ...answer.usage, output: Math.min(1, answer.usage.output), reasoning: 0 },
  });
  yield {
    type: 'message_start',
    message: { ...envelope(request), content: [], stop_reason: null, stop_sequence: null, usage },
  };
  for (const [index, { whole, blank, deltas }] of blocksOf(answer).entries()) {
    yield { type: 'content_block_start', index, content_block: { ...whole, ...blank } };
    for (const delta of deltas) yield* [{ type: 'content_block_delta', index, delta }, CHUNK_END] as const;
    yield { type: 'content_block_stop', index };
  }
  yield { type: 'message_delta', delta: ending(answer), usage: usageOf(answer) };
  yield { type: 'message_stop' };
}

function route(pathname: string): Route | undefined {
  if (pathname.endsWith('/v1/messages')) return { provider: 'anthropic' };
  const model = /\/publishers\/anthropic\/models\/([^/]+):(?:rawPredict|streamRawPredict)$/.exec(pathname)?.[1];
  return model ? { provider: 'vertex', model: decodeURIComponent(model) } : undefined;
}

export const anthropicMessages: Format = {
  api: 'anthropic.messages',
  route,
  prompt: ({ system, messages }) => [system, messages],
  maxTokens: ({ max_tokens }) => max_tokens,
  body: (answer, request) => ({
    ...envelope(request),
    content: blocksOf(answer).map(({ whole }) => whole),
    ...ending(answer),
    usage: usageOf(answer),
  }),
  stream: {
    contentType: EVENT_STREAM,
    events: messageEvents,
    frame: namedSse,
    keepAlive: namedSse({ type: 'ping' }),
    errorFrame: (_error, errorBody) => namedSse({ type: 'error', ...errorBody }),
  },
};
