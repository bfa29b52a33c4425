import type { IncomingHttpHeaders } from 'node:http';
import type { TokenCounter } from './answer.js';
import { FORMATS } from './formats/index.js';
import { isObject } from './formats/wire.js';
import type { Format, Json, Route, SimulatedRequest } from './types.js';

const TEXT_FIELDS = ['text', 'content', 'parts', 'output', 'message', 'toolResult'];
const MAX_DEPTH = 16;

/** A request that the simulator itself cannot serve. */
export class BadRequest extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

function textsIn(value: unknown, depth = 0): string[] {
  if (typeof value === 'string') return [value];
  if (depth > MAX_DEPTH) throw new BadRequest(400, `The prompt is nested more than ${MAX_DEPTH} levels deep.`);
  const children = Array.isArray(value) ? value : isObject(value) ? TEXT_FIELDS.map((field) => value[field]) : [];
  return children.flatMap((child) => (child == null ? [] : textsIn(child, depth + 1)));
}

function parseBody(rawBody: string): Json {
  try {
    const body: unknown = JSON.parse(rawBody);
    if (isObject(body)) return body;
  } catch {
    // Refused below, like any other body that is not an object.
  }
  throw new BadRequest(400, 'The body is not a JSON object.');
}

export function findRoute(method: string | undefined, path: string, headers: IncomingHttpHeaders): [Format, Route] {
  const [pathname = ''] = path.split('?', 1);
  for (const format of method === 'POST' ? FORMATS : []) {
    const route = format.route(pathname, headers);
    if (route) return [format, route];
  }
  throw new BadRequest(404, `The simulator does not serve ${method} ${pathname}.`);
}

type Arrival = Pick<SimulatedRequest, 'id' | 'at' | 'path' | 'headers' | 'rawBody'>;

export function readRequest(
  arrival: Arrival,
  format: Format,
  route: Route,
  countTokens: TokenCounter,
): SimulatedRequest {
  const body = parseBody(arrival.rawBody);
  const model = route.model ?? body.model;
  if (typeof model !== 'string' || !model) throw new BadRequest(400, 'The request names no model.');
  const prompt = textsIn(format.prompt(body)).join('\n');
  const tools = body.tools ?? body.toolConfig;
  const maxTokens = format.maxTokens?.(body) ?? undefined;
  if (maxTokens !== undefined && (typeof maxTokens !== 'number' || maxTokens < 0)) {
    throw new BadRequest(400, 'The output limit is not a number of tokens.');
  }
  return {
    ...arrival,
    provider: route.provider,
    api: format.api,
    model,
    stream: format.stream !== undefined && (route.stream ?? body.stream === true),
    body,
    prompt,
    inputTokens: Math.max(1, countTokens(prompt) + (tools ? countTokens(JSON.stringify(tools)) : 0)),
    maxTokens,
    bytesSent: 0,
  };
}
