import type { Answer, Finish, Json, SimulatedRequest } from '../types.js';

export const EVENT_STREAM = 'text/event-stream; charset=utf-8';
export const SSE_COMMENT = ': keep-alive\n\n';

export const sse = (event: Json) => `data: ${JSON.stringify(event)}\n\n`;
export const namedSse = (event: Json) => `event: ${String(event.type)}\n${sse(event)}`;

export const isObject = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
export const field = (value: unknown, name: string) => (isObject(value) ? value[name] : undefined);

export const epochSeconds = (request: SimulatedRequest) => Math.floor(request.at / 1000);
export const finishReason = (answer: Answer, words: Record<Finish, string>) =>
  answer.finishReason ?? words[answer.finish];
