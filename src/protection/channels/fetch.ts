import { headerSource } from '../../providers/headers.js';
import { recognise } from '../../providers/routes.js';
import type { RequestBody } from '../../tracking/attempt.js';
import { contextStorage } from '../../tracking/context.js';
import type { Fetch } from '../../tracking/gate.js';
import { isUnadmitted, type Channel, type Guard } from '../guard.js';
import { ModelRequest } from '../model-request.js';
import { unlessAborted } from '../waiting.js';
import { failWhenCut, isNodeStream, statusError } from './node-body.js';

const MAX_ERROR_BYTES = 64 * 1024;

export function gatedFetch(guard: Guard, send: Fetch, beforeTimer?: AbortController): Fetch {
  return function (...args) {
    const [target, options] = args;
    const given = typeof target === 'object' && target !== null && 'url' in target ? target : undefined;
    const url = given?.url ?? String(target);
    const method = options?.method ?? given?.method;
    if (String(method).toUpperCase() !== 'POST' || !recognise(url) || !isUnadmitted()) return send.apply(this, args);
    // `fetch` reads its arguments at once, so its caller is free to change them while the request is held.
    const input = target instanceof URL ? new URL(url) : target;
    const init = beforeTimer ? options : snapshot(options);
    const headers = init?.headers ?? given?.headers;
    const signal = init?.signal ?? given?.signal;
    const body = init?.body ?? given?.body;

    /** `copy` is the body, if the caller's own can be read only once. */
    const pass = (seen: RequestBody, copy?: Uint8Array) => {
      const unchanged = () => send.call(this, input, copy ? { ...init, body: copy } : init);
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
    const read = unlessAborted(new Response(body).arrayBuffer(), signal);
    return read.then((bytes) => pass(new Uint8Array(bytes), new Uint8Array(bytes)));
  };
}

function snapshot(init: RequestInit | undefined): RequestInit | undefined {
  if (!init || Object.getPrototypeOf(init) !== Object.prototype) return init;
  const { headers, body } = init;
  const copy = { ...init };
  if (Array.isArray(headers)) copy.headers = headers.map((pair) => [...pair]);
  else if (headers instanceof Headers) copy.headers = new Headers(headers);
  else if (headers && !(Symbol.iterator in headers)) copy.headers = { ...headers };
  if (body instanceof Uint8Array) copy.body = Buffer.from(body);
  else if (body instanceof ArrayBuffer) copy.body = body.slice(0);
  return copy;
}

function withoutLength(headers: RequestInit['headers']): RequestInit['headers'] {
  const pairs = (headers && Symbol.iterator in headers ? [...headers] : Object.entries(headers ?? {})) as string[][];
  const kept = Object.fromEntries(pairs.filter(([name]) => name?.toLowerCase() !== 'content-length'));
  return headers instanceof Headers ? new Headers(kept) : kept;
}

async function readSome(reader: ReadableStreamDefaultReader<Uint8Array>): Promise<void> {
  for (let size = 0; size <= MAX_ERROR_BYTES;) {
    const { done, value } = await reader.read();
    if (done) return;
    size += value.length;
  }
  await reader.cancel();
}

/** Only the statuses that clients retry by themselves need the header that stops them. */
function forbidRetry(response: Response): Response {
  const { status } = response;
  if (status < 500 && status !== 408 && status !== 409 && status !== 429) return response;
  const headers = new (response.headers.constructor as typeof Headers)(response.headers);
  headers.set('x-should-retry', 'false');
  return Object.defineProperty(response, 'headers', { value: headers });
}

const FETCH_CHANNEL: Pick<Channel<Response>, 'isAnswer' | 'showError' | 'discard' | 'deliver'> = {
  isAnswer: (response) => response.ok,
  showError(response) {
    // Tracking sees a Node stream's bytes as they come, whether or not they are read.
    const reader = isNodeStream(response.body) ? undefined : response.clone().body?.getReader();
    if (!reader) return undefined;
    readSome(reader).catch(() => {});
    return () => void reader.cancel().catch(() => {});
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
