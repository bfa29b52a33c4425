import { CHUNK_END, type Answer, type Format, type Json, type SimulatedRequest, type StreamEvents } from '../types.js';
import { openaiRoute } from './openai-route.js';
import { epochSeconds, EVENT_STREAM, namedSse, SSE_COMMENT } from './wire.js';

function envelope(request: SimulatedRequest, status: string): Json {
  return {
    id: `resp_sim${request.id}`,
    object: 'response',
    created_at: epochSeconds(request),
    status,
    error: null,
    incomplete_details: null,
    max_output_tokens: request.maxTokens ?? null,
    model: request.model,
    output: [],
    tools: request.body.tools ?? [],
    usage: null,
  };
}

const textPart = ({ finish }: Answer, text: string) =>
  finish === 'refusal'
    ? { type: 'refusal', refusal: text }
    : { type: 'output_text', text, annotations: [], logprobs: [] };

function outputOf(answer: Answer, request: SimulatedRequest): Json[] {
  const status = answer.finish === 'length' ? 'incomplete' : 'completed';
  const output: Json[] = [];
  if (answer.reasoning)
    output.push({
      id: `rs_sim${request.id}`,
      type: 'reasoning',
      summary: [{ type: 'summary_text', text: answer.reasoning }],
    });
  if (answer.text)
    output.push({
      id: `msg_sim${request.id}`,
      type: 'message',
      status,
      role: 'assistant',
      content: [textPart(answer, answer.text)],
    });
  for (const { id, name, input } of answer.toolCalls) {
    output.push({ id: `fc_${id}`, type: 'function_call', status, call_id: id, name, arguments: JSON.stringify(input) });
  }
  return output;
}

function body(answer: Answer, request: SimulatedRequest): Json {
  const { input, output, cacheRead, cacheWrite, reasoning } = answer.usage;
  const usage = {
    input_tokens: input,
    input_tokens_details: { cached_tokens: cacheRead, cache_write_tokens: cacheWrite || undefined },
    output_tokens: output,
    output_tokens_details: { reasoning_tokens: reasoning },
    total_tokens: input + output,
  };
  const reason = answer.finishReason ?? (answer.finish === 'length' ? 'max_output_tokens' : undefined);
  return {
    ...envelope(request, reason ? 'incomplete' : 'completed'),
    incomplete_details: reason ? { reason } : null,
    output: outputOf(answer, request),
    usage: answer.reportsUsage ? usage : null,
  };
}

function* itemEvents(item: Json, output_index: number, answer: Answer): StreamEvents {
  const at = { item_id: item.id, output_index };
  const added = (blank: Json) => ({
    type: 'response.output_item.added',
    output_index,
    item: { ...item, status: 'in_progress', ...blank },
  });
  if (item.type === 'message') {
    const inPart = { ...at, content_index: 0 };
    const [name, textField] = answer.finish === 'refusal' ? ['refusal', 'refusal'] : ['output_text', 'text'];
    yield added({ content: [] });
    yield { type: 'response.content_part.added', ...inPart, part: textPart(answer, '') };
    for (const delta of answer.pieces)
      yield* [{ type: `response.${name}.delta`, ...inPart, delta }, CHUNK_END] as const;
    yield { type: `response.${name}.done`, ...inPart, [textField]: answer.text };
    yield { type: 'response.content_part.done', ...inPart, part: textPart(answer, answer.text) };
  } else if (item.type === 'function_call') {
    yield added({ arguments: '' });
    yield* [{ type: 'response.function_call_arguments.delta', ...at, delta: item.arguments }, CHUNK_END] as const;
    yield { type: 'response.function_call_arguments.done', ...at, arguments: item.arguments };
  } else {
    const inPart = { ...at, summary_index: 0 };
    yield added({ summary: [] });
    yield { type: 'response.reasoning_summary_part.added', ...inPart, part: { type: 'summary_text', text: '' } };
    yield* [{ type: 'response.reasoning_summary_text.delta', ...inPart, delta: answer.reasoning }, CHUNK_END] as const;
  }
  yield { type: 'response.output_item.done', output_index, item };
}

function* unnumbered(answer: Answer, request: SimulatedRequest): StreamEvents {
  yield { type: 'response.created', response: envelope(request, 'in_progress') };
  yield { type: 'response.in_progress', response: envelope(request, 'in_progress') };
  for (const [index, item] of outputOf(answer, request).entries()) yield* itemEvents(item, index, answer);
  const response = body(answer, request);
  yield { type: `response.${String(response.status)}`, response };
}

function* events(answer: Answer, request: SimulatedRequest): StreamEvents {
  let sequence = 0;
  for (const event of unnumbered(answer, request))
    yield event === CHUNK_END ? event : { ...event, sequence_number: sequence++ };
}

export const openaiResponses: Format = {
  api: 'openai.responses',
  route: openaiRoute('/responses'),
  prompt: ({ instructions, input }) => [instructions, input],
  maxTokens: ({ max_output_tokens }) => max_output_tokens,
  body,
  stream: {
    contentType: EVENT_STREAM,
    events,
    frame: namedSse,
    keepAlive: SSE_COMMENT,
    errorFrame({ code, type, message }, _errorBody, request) {
      const response = { ...envelope(request, 'failed'), error: { code: code ?? type, message } };
      return namedSse({ type: 'response.failed', response, sequence_number: Number.MAX_SAFE_INTEGER });
    },
  },
};
