import { headerSource } from '../../providers/headers.js';
import { recognise } from '../../providers/routes.js';
import type { RequestBody } from '../../tracking/attempt.js';
import { contextStorage } from '../../tracking/context.js';
import type { Fetch } from '../../tracking/gate.js';
import { isUnadmitted, type Channel, type Guard } from '../guard.js';
import { ModelRequest } from '../model-request.js';
import { failWhenCut, isNodeStream, statusError } from './node-body.js';

const MAX_ERROR_BYTES = 64 * 1024;

export function gatedFetch(guard: Guard, send: Fetch, beforeTimer?: AbortController): Fetch {
  return function (...args) {
    const [input, init] = args;
    const given = typeof input === 'object' && input !== null && 'url' in input ? input : undefined;
    const url = given?.url ?? String(input);
    const method = init?.method ?? given?.method;
    if (String(method).toUpperCase() !== 'POST' || !recognise(url) || !isUnadmitted()) return send.apply(this, args);
    const headers = init?.headers ?? given?.headers;
    const signal = init?.signal ?? given?.signal;
    const body = init?.body ?? given?.body;

    /** `copy` is the body, if the caller's own can be read only once. */
    const pass = (seen: RequestBody, copy?: Uint8Array) => {
      const unchanged = () => (copy ? send.call(this, input, { ...init, body: copy }) : send.apply(this, args));
      const original = ModelRequest.of(url, headerSource(headers), seen);
      if (!original) return unchanged();
      const changed = (request: ModelRequest) =>
        send.call(this, request.url, { method, signal, ...init, headers: withoutLength(headers), body: request.body });
      const client = contextStorage.getStore()?.client;
      const response = guard.pass(original, {
        ...FETCH_CHANNEL,
        signal,
        send: (request) => (request.url === url && request.body === seen ? unchanged() : changed(request)),
        canResend: () => !beforeTimer?.signal.aborted && (seen !== undefined || body instanceof Blob),
      });
      if (!client?.options.leaksTimer) return response;
      return response.catch((error) => (client.verdict ? new Response(null, { status: 400 }) : Promise.reject(error)));
    };
    if (typeof body === 'string' || body instanceof Uint8Array) return pass(body);
    if (body instanceof ArrayBuffer) return pass(new Uint8Array(body));
    if (!(body instanceof ReadableStream) || body.locked) return pass(undefined);
    return new Response(body).arrayBuffer().then((bytes) => pass(new Uint8Array(bytes), new Uint8Array(bytes)));
  };
}

function withoutLength(headers: RequestInit['headers']): RequestInit['headers'] {
  const pairs = (headers && Symbol.iterator in headers ? [...headers] : Object.entries(headers ?? {})) as string[][];
  const kept = Object.fromEntries(pairs.filter(([name]) => name?.toLowerCase() !== 'content-length'));
  return headers instanceof Headers ? new Headers(kept) : kept;
}

async function readSome(body: ReadableStream<Uint8Array> | null): Promise<void> {
  let size = 0;
  for await (const chunk of body ?? []) if ((size += chunk.length) > MAX_ERROR_BYTES) break;
}

/** Only the statuses that clients retry by themselves need the header that stops them. */
function forbidRetry(response: Response): Response {
  const { status } = response;
  if (status < 500 && status !== 408 && status !== 409 && status !== 429) return response;
  const headers = new (response.headers.constructor as typeof Headers)(response.headers);
  headers.set('x-should-retry', 'false');
  return Object.defineProperty(response, 'headers', { value: headers });
}

const FETCH_CHANNEL: Pick<Channel<Response>, 'showError' | 'discard' | 'deliver'> = {
  showError(response) {
    // Tracking sees a Node stream's bytes as they come, whether or not they are read.
    if (!isNodeStream(response.body)) readSome(response.clone().body).catch(() => {});
  },
  discard({ body }) {
    if (isNodeStream(body)) body.resume();
    else body?.cancel().catch(() => {});
  },
  async deliver(response, passage, final) {
    if (!final) {
      if (isNodeStream(response?.body)) failWhenCut(response.body, passage);
      return response;
    }
    const { verdict, client } = final;
    // These clients make their own error of the response, and their hook then puts it inside ours.
    if (!verdict || client.options.retriesBody) {
      client.verdict = verdict;
      return forbidRetry(response);
    }
    const own = await client.options.throwFor?.(response).catch((error: unknown) => error);
    if (!own) this.discard?.(response);
    throw verdict(own ?? statusError(response.status, response.headers));
  },
};
