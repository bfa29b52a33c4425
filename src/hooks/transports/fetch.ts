import { guarded } from '../../platform/guard.js';
import { recognise } from '../../providers/routes.js';
import { Attempt, type RequestBody } from '../../tracking/attempt.js';
import { contextStorage } from '../../tracking/context.js';
import { type Fetch, gate } from '../../tracking/gate.js';
import { patch, type Undo, undoAll } from '../patch.js';
import { BodyCollector } from './collector.js';
import { FetchBody } from './fetch-body.js';
import { headerSource } from '../../providers/headers.js';
import { observeClones } from './web-streams/clones.js';
import { observeStream, unpatchStreams } from './web-streams/patches.js';

export type { Fetch };

const watchedFetches = new WeakSet<Fetch>();

export function hookFetch(): Undo {
  // Node 20 can be started without it.
  if (typeof globalThis.fetch !== 'function') return unpatchStreams;
  return undoAll([unpatchStreams, patch(globalThis as { fetch: Fetch }, 'fetch', (fetch) => watchedFetch(fetch))]);
}

const isNodeFetch = (fetch: Fetch) => Function.prototype.toString.call(fetch).includes('internal/deps/undici');

/** Wraps any implementation of `fetch`. One that `ownsSockets` is built on no other transport that we watch. */
export function watchedFetch(original: Fetch, ownsSockets = isNodeFetch(original)): Fetch {
  const watched: Fetch = function (...args) {
    const attempt = attemptFor(args[0], args[1]);
    if (!attempt) return original.apply(this, args);
    const response = ownsSockets
      ? original.apply(this, args)
      : contextStorage.run({ ...contextStorage.getStore(), fetching: attempt }, () => original.apply(this, args));
    if (attempt.done || typeof response?.then !== 'function') return response;
    if (!streamedBody(args[0], args[1])) sent(attempt, args[1]?.body);
    return response.then(
      (value) => (responded(attempt, value), value),
      (error: unknown) => {
        failed(attempt, error);
        throw error;
      },
    );
  };
  const outermost = gate?.fetch(watched) ?? watched;
  watchedFetches.add(outermost);
  return outermost;
}

export function isWatchedFetch(fetch: Fetch): boolean {
  return watchedFetches.has(fetch);
}

function requestIn(input: unknown): Request | undefined {
  return typeof input === 'object' && input !== null && 'url' in input ? (input as Request) : undefined;
}

function streamedBody(input: unknown, init: RequestInit | undefined): ReadableStream<Uint8Array> | undefined {
  const body = init?.body ?? requestIn(input)?.body;
  return typeof body === 'object' && body instanceof ReadableStream ? body : undefined;
}

export const attemptFor = guarded('the fetch hook', (input: unknown, init: RequestInit | undefined) => {
  const request = requestIn(input);
  const method = init?.method ?? request?.method;
  if (method !== 'POST' && (typeof method !== 'string' || method.toUpperCase() !== 'POST')) return undefined;
  const url = request ? request.url : input instanceof URL ? input.href : input;
  const route = typeof url === 'string' ? recognise(url) : undefined;
  if (!route) return undefined;

  const headers = headerSource(init?.headers ?? request?.headers);
  const attempt = new Attempt(route, url as string, headers, init?.signal ?? request?.signal);
  const stream = streamedBody(input, init);
  if (stream) {
    // We see it as `fetch` reads it for sending.
    const body = new BodyCollector();
    const chunk = (bytes: Uint8Array) => body.add(bytes);
    observeStream(stream, { chunk, ended: () => attempt.sent(body.take()), asked() {}, failed() {}, cancelled() {} });
  }
  return attempt;
});

function bytesOf(body: unknown): RequestBody {
  if (typeof body === 'string' || body instanceof Uint8Array) return body;
  return body instanceof ArrayBuffer ? new Uint8Array(body) : undefined;
}

export const sent = guarded('the fetch hook', (attempt: Attempt, body: unknown) => attempt.sent(bytesOf(body)));

export const failed = guarded('the fetch hook', (attempt: Attempt, error: unknown) => {
  // Node's network errors have a cause. One without, before the body was read, is `fetch` refusing its arguments.
  if (!attempt.call && error instanceof TypeError && error.cause === undefined) attempt.done = true;
  else attempt.failed(error);
});

export const responded = guarded('the fetch hook', (attempt: Attempt, response: Response | undefined) => {
  // An app's test double may give anything at all.
  if (typeof response?.headers?.get !== 'function') return attempt.end('unread');
  if (!attempt.responded(response.status, response.headers)) return;
  const stream = response.body;
  if (stream === null) return attempt.end('whole');
  if (!(stream instanceof ReadableStream) || stream.locked) return attempt.end('unread');
  const body = new FetchBody(attempt, stream);
  attempt.body = body;
  observeStream(stream, body);
  observeClones(response);
});
