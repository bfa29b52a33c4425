import {
  CHUNK_END,
  type Answer,
  type Format,
  type Json,
  type Route,
  type SimulatedRequest,
  type StreamEvents,
} from '../types.js';
import { EVENT_STREAM, field, finishReason, sse } from './wire.js';

const FINISH = { stop: 'STOP', tool: 'STOP', length: 'MAX_TOKENS', refusal: 'STOP' };

function usageOf({ usage }: Answer): Json {
  return {
    promptTokenCount: usage.input,
    cachedContentTokenCount: usage.cacheRead || undefined,
    candidatesTokenCount: usage.output - usage.reasoning || undefined,
    thoughtsTokenCount: usage.reasoning || undefined,
    totalTokenCount: usage.input + usage.output,
  };
}

function partsOf({ reasoning, toolCalls }: Answer, texts: string[]): Json[] {
  return [
    ...(reasoning ? [{ text: reasoning, thought: true }] : []),
    ...texts.map((text) => ({ text })),
    ...toolCalls.map(({ name, input }) => ({ functionCall: { name, args: input } })),
  ];
}

function response(answer: Answer, request: SimulatedRequest, parts: Json[], last: boolean): Json {
  const content = { role: 'model', parts: parts.length > 0 ? parts : undefined };
  const usage = last ? usageOf(answer) : { promptTokenCount: answer.usage.input, totalTokenCount: answer.usage.input };
  return {
    candidates: [{ content, finishReason: last ? finishReason(answer, FINISH) : undefined, index: 0 }],
    usageMetadata: answer.reportsUsage ? usage : undefined,
    modelVersion: request.model,
    responseId: `sim${request.id}`,
  };
}

function* events(answer: Answer, request: SimulatedRequest): StreamEvents {
  const parts = partsOf(answer, answer.pieces);
  for (const part of parts) yield* [response(answer, request, [part], false), CHUNK_END] as const;
  yield response(answer, request, parts.length > 0 ? [{ text: '' }] : [], true);
}

function route(pathname: string): Route | undefined {
  const [, model, method] = /\/models\/([^/]+):(generateContent|streamGenerateContent)$/.exec(pathname) ?? [];
  if (!model) return undefined;
  const provider = pathname.includes('/publishers/') ? 'vertex' : 'gemini';
  return { provider, model: decodeURIComponent(model), stream: method === 'streamGenerateContent' };
}

export const geminiGenerate: Format = {
  api: 'gemini.generate',
  route,
  prompt: ({ systemInstruction, contents }) => [systemInstruction, contents],
  maxTokens: ({ generationConfig }) => field(generationConfig, 'maxOutputTokens'),
  body: (answer, request) => response(answer, request, partsOf(answer, answer.text ? [answer.text] : []), true),
  stream: {
    contentType: EVENT_STREAM,
    events,
    frame: (event) => sse(event).replace(/\n\n$/, '\r\n\r\n'),
    keepAlive: '\r\n\r\n',
    errorFrame: (_error, errorBody) => sse(errorBody),
  },
};
