import type { Reply } from './options.js';
import {
  CHUNK_END,
  type Answer,
  type Format,
  type Frame,
  type HeaderMap,
  type Json,
  type ProviderError,
  type SimulatedRequest,
  type StreamFormat,
} from './types.js';

type Part = Frame | typeof CHUNK_END;

/** A response, ready to be delivered. */
export interface Plan {
  status: number;
  headers: HeaderMap;
  /** A body in one piece, or its frames. */
  body: Frame | Iterable<Part>;
  /** How many chunks the frames make. */
  chunks: number;
  keepAlive: Frame;
}

export function jsonPlan(status: number, body: Json, headers?: HeaderMap): Plan & { body: string } {
  return {
    status,
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify(body),
    chunks: 1,
    keepAlive: '\n',
  };
}

/** The simulator's own error, with its message wherever an SDK may look for one. */
export const complaintPlan = (status: number, message: string) =>
  jsonPlan(status, { message, error: { type: 'simulator_error', message } });

export function rawPlan({ status = 200, headers, body = '' }: NonNullable<Reply['raw']>): Plan {
  const parts = Array.isArray(body) ? body.flatMap((frame): Part[] => [frame, CHUNK_END]) : body;
  return {
    status,
    headers: { ...headers },
    body: parts,
    chunks: Array.isArray(body) ? body.length : 1,
    keepAlive: '\n',
  };
}

function* framesOf(stream: StreamFormat, answer: Answer, request: SimulatedRequest): Iterable<Part> {
  for (const event of stream.events(answer, request)) yield event === CHUNK_END ? event : stream.frame(event);
  if (stream.trailer) yield stream.trailer;
}

export function answerPlan(format: Format, answer: Answer, request: SimulatedRequest): Plan {
  const { stream } = format;
  if (!stream || !request.stream) return jsonPlan(200, format.body(answer, request), format.headers?.(answer));
  return {
    status: 200,
    headers: { 'content-type': stream.contentType },
    body: framesOf(stream, answer, request),
    chunks: answer.pieces.length + answer.toolCalls.length + (answer.reasoning ? 1 : 0),
    keepAlive: stream.keepAlive,
  };
}

function* endingIn(last: Frame, parts: Iterable<Part>, chunks: number): Iterable<Part> {
  let chunksLeft = chunks;
  for (const part of parts) {
    if (chunksLeft === 0) break;
    if (part === CHUNK_END) chunksLeft--;
    yield part;
  }
  yield last;
}

/** A 200 that carries an error: as its whole body, or in its stream after some chunks. */
export function errorIn200Plan(
  format: Format,
  answer: Answer,
  request: SimulatedRequest,
  error: ProviderError,
  errorBody: Json,
  after: number,
): Plan {
  const { stream } = format;
  if (!stream || !request.stream) return jsonPlan(200, errorBody);
  const plan = answerPlan(format, answer, request);
  const last = stream.errorFrame(error, errorBody, request);
  return { ...plan, body: endingIn(last, framesOf(stream, answer, request), Math.min(after, plan.chunks)) };
}
