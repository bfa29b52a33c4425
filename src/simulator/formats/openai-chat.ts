import {
  CHUNK_END,
  type Answer,
  type Format,
  type Json,
  type SimulatedRequest,
  type StreamEvents,
  type ToolCall,
} from '../types.js';
import { openaiRoute } from './openai-route.js';
import { epochSeconds, EVENT_STREAM, field, finishReason, sse, SSE_COMMENT } from './wire.js';

const FINISH = { stop: 'stop', tool: 'tool_calls', length: 'length', refusal: 'stop' };

function usageOf({ usage, reportsUsage }: Answer): Json | undefined {
  if (!reportsUsage) return undefined;
  return {
    prompt_tokens: usage.input,
    completion_tokens: usage.output,
    total_tokens: usage.input + usage.output,
    prompt_tokens_details: { cached_tokens: usage.cacheRead, cache_write_tokens: usage.cacheWrite || undefined },
    completion_tokens_details: { reasoning_tokens: usage.reasoning },
  };
}

const envelope = (object: string, request: SimulatedRequest) => ({
  id: `chatcmpl-sim${request.id}`,
  object,
  created: epochSeconds(request),
  model: request.model,
});

export const functionCall = ({ id, name, input }: ToolCall) => ({
  id,
  type: 'function',
  function: { name, arguments: JSON.stringify(input) },
});

/** Only OpenAI's own models have a field for refusals. */
const refuses = (answer: Answer, { provider }: SimulatedRequest) =>
  answer.finish === 'refusal' && (provider === 'openai' || provider === 'azure');

function* events(answer: Answer, request: SimulatedRequest): StreamEvents {
  const { provider } = request;
  const head = envelope('chat.completion.chunk', request);
  const chunk = (delta: Json, reason: string | null = null) => ({
    ...head,
    choices: [{ index: 0, delta, logprobs: null, finish_reason: reason }],
  });

  if (provider === 'azure')
    yield {
      id: '',
      object: '',
      created: 0,
      model: '',
      choices: [],
      prompt_filter_results: [{ prompt_index: 0, content_filter_results: {} }],
    };
  yield chunk({ role: 'assistant', content: '' });
  if (answer.reasoning) yield* [chunk({ reasoning: answer.reasoning }), CHUNK_END] as const;
  const textField = refuses(answer, request) ? 'refusal' : 'content';
  for (const piece of answer.pieces) yield* [chunk({ [textField]: piece }), CHUNK_END] as const;
  for (const [index, call] of answer.toolCalls.entries())
    yield* [chunk({ tool_calls: [{ index, ...functionCall(call) }] }), CHUNK_END] as const;

  const last = chunk({}, finishReason(answer, FINISH));
  const usage = usageOf(answer);
  if (provider === 'groq') yield { ...last, x_groq: { id: `req_sim${request.id}`, usage } };
  else yield provider === 'mistral' ? { ...last, usage } : last;
  const asked = provider === 'openrouter' || field(request.body.stream_options, 'include_usage') === true;
  if (usage && asked && provider !== 'mistral') yield { ...head, choices: [], usage };
}

function body(answer: Answer, request: SimulatedRequest): Json {
  const refused = refuses(answer, request);
  const calls = answer.toolCalls.map(functionCall);
  const message = {
    role: 'assistant',
    content: refused || (calls.length > 0 && !answer.text) ? null : answer.text,
    refusal: refused ? answer.text : null,
    reasoning: answer.reasoning,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
  return {
    ...envelope('chat.completion', request),
    choices: [{ index: 0, message, logprobs: null, finish_reason: finishReason(answer, FINISH) }],
    usage: usageOf(answer),
  };
}

export const openaiChat: Format = {
  api: 'openai.chat',
  route: openaiRoute('/chat/completions'),
  prompt: ({ messages }) => [messages],
  maxTokens: ({ max_completion_tokens, max_tokens }) => max_completion_tokens ?? max_tokens,
  body,
  stream: {
    contentType: EVENT_STREAM,
    events,
    frame: sse,
    trailer: 'data: [DONE]\n\n',
    keepAlive: SSE_COMMENT,
    errorFrame(_error, errorBody, request) {
      if (request.provider !== 'mistral') return sse(errorBody);
      const choices = [{ index: 0, delta: { content: '' }, finish_reason: 'error' }];
      return sse({ ...envelope('chat.completion.chunk', request), choices });
    },
  },
};
