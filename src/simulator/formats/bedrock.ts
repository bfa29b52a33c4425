import { EventStreamCodec } from '@smithy/eventstream-codec';
import {
  CHUNK_END,
  type Answer,
  type Format,
  type Json,
  type ProviderError,
  type Route,
  type SimulatedRequest,
  type StreamEvents,
} from '../types.js';
import { anthropicMessages, messageEvents } from './anthropic.js';
import { field, finishReason } from './wire.js';

const FINISH = { stop: 'end_turn', tool: 'tool_use', length: 'max_tokens', refusal: 'end_turn' };
const METRICS = { latencyMs: 1 };

const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (text) => Buffer.from(text),
);

function message(kind: 'event' | 'exception', name: string, payload: unknown): Uint8Array {
  const header = (value: string) => ({ type: 'string' as const, value });
  const headers = {
    [`:${kind}-type`]: header(name),
    ':content-type': header('application/json'),
    ':message-type': header(kind),
  };
  return codec.encode({ headers, body: Buffer.from(JSON.stringify(payload)) });
}

const framing = {
  contentType: 'application/vnd.amazon.eventstream',
  // The format has no keep-alive.
  keepAlive: '',
  errorFrame: ({ type = '' }: ProviderError, errorBody: Json) =>
    message(
      'exception',
      type.replace(/^./, (first) => first.toLowerCase()),
      errorBody,
    ),
};

function routeTo(plain: string, streamed: string) {
  return (pathname: string): Route | undefined => {
    const [, model, action] = /\/model\/([^/]+)\/([a-z-]+)$/.exec(pathname) ?? [];
    if (!model || (action !== plain && action !== streamed)) return undefined;
    return { provider: 'bedrock', model: decodeURIComponent(model), stream: action === streamed };
  };
}

const uncachedInput = ({ usage }: Answer) => usage.input - usage.cacheRead - usage.cacheWrite;

function usageOf(answer: Answer): Json | undefined {
  const { input, output, cacheRead, cacheWrite } = answer.usage;
  if (!answer.reportsUsage) return undefined;
  return {
    inputTokens: uncachedInput(answer),
    outputTokens: output,
    totalTokens: input + output,
    cacheReadInputTokens: cacheRead || undefined,
    cacheWriteInputTokens: cacheWrite || undefined,
  };
}

function* converseEvents(answer: Answer): StreamEvents {
  let contentBlockIndex = 0;
  function* block(deltas: Json[], start?: Json): StreamEvents {
    if (start) yield { contentBlockStart: { contentBlockIndex, start } };
    for (const delta of deltas) yield* [{ contentBlockDelta: { contentBlockIndex, delta } }, CHUNK_END] as const;
    yield { contentBlockStop: { contentBlockIndex: contentBlockIndex++ } };
  }

  yield { messageStart: { role: 'assistant' } };
  if (answer.reasoning) yield* block([{ reasoningContent: { text: answer.reasoning } }]);
  if (answer.text) yield* block(answer.pieces.map((text) => ({ text })));
  for (const { id, name, input } of answer.toolCalls)
    yield* block([{ toolUse: { input: JSON.stringify(input) } }], { toolUse: { toolUseId: id, name } });
  yield { messageStop: { stopReason: finishReason(answer, FINISH) } };
  yield { metadata: { usage: usageOf(answer), metrics: METRICS } };
}

export const bedrockConverse: Format = {
  api: 'bedrock.converse',
  route: routeTo('converse', 'converse-stream'),
  prompt: ({ system, messages }) => [system, messages],
  maxTokens: ({ inferenceConfig }) => field(inferenceConfig, 'maxTokens'),
  body(answer) {
    const content = [
      ...(answer.reasoning ? [{ reasoningContent: { reasoningText: { text: answer.reasoning } } }] : []),
      ...(answer.text ? [{ text: answer.text }] : []),
      ...answer.toolCalls.map(({ id, name, input }) => ({ toolUse: { toolUseId: id, name, input } })),
    ];
    return {
      output: { message: { role: 'assistant', content } },
      stopReason: finishReason(answer, FINISH),
      usage: usageOf(answer),
      metrics: METRICS,
    };
  },
  stream: {
    ...framing,
    events: converseEvents,
    frame(event) {
      const [name = ''] = Object.keys(event);
      return message('event', name, event[name]);
    },
  },
};

function* invokeEvents(answer: Answer, request: SimulatedRequest): StreamEvents {
  const metrics = {
    inputTokenCount: uncachedInput(answer),
    outputTokenCount: answer.usage.output,
    cacheReadInputTokenCount: answer.usage.cacheRead,
    cacheWriteInputTokenCount: answer.usage.cacheWrite,
    invocationLatency: 1,
    firstByteLatency: 1,
  };
  for (const event of messageEvents(answer, request)) {
    const last = event !== CHUNK_END && event.type === 'message_stop';
    yield last && answer.reportsUsage ? { ...event, 'amazon-bedrock-invocationMetrics': metrics } : event;
  }
}

/** Invoke passes on a model's own format. Every model here speaks Anthropic's. */
export const bedrockInvoke: Format = {
  ...anthropicMessages,
  api: 'bedrock.invoke',
  route: routeTo('invoke', 'invoke-with-response-stream'),
  headers(answer) {
    const { output, cacheRead, cacheWrite } = answer.usage;
    const counts = {
      input: uncachedInput(answer),
      output,
      'cache-read-input': cacheRead,
      'cache-write-input': cacheWrite,
    };
    const reported = answer.reportsUsage ? Object.entries(counts) : [];
    return Object.fromEntries(reported.map(([name, count]) => [`x-amzn-bedrock-${name}-token-count`, String(count)]));
  },
  stream: {
    ...framing,
    events: invokeEvents,
    frame: (event) => message('event', 'chunk', { bytes: Buffer.from(JSON.stringify(event)).toString('base64') }),
  },
};
