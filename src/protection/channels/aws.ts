import { headerSource } from '../../providers/headers.js';
import { contextStorage } from '../../tracking/context.js';
import type { Guard } from '../guard.js';
import { ModelRequest } from '../model-request.js';
import { failWhenCut, isNodeStream } from './node-body.js';

interface HttpRequest {
  protocol: string;
  hostname: string;
  port?: number;
  path: string;
  headers: Record<string, string>;
  body?: unknown;
}

type Handler = (args: { request: HttpRequest }) => Promise<{ response?: { body?: unknown } }>;

/** The client has resolved its credentials by the time that it comes to sign. */
interface Context {
  ['__smithy_context']?: { selectedHttpAuthScheme?: { identity?: { accessKeyId?: string; token?: string } } };
}

type Middleware = (next: Handler, context: Context) => Handler;

interface Client {
  middlewareStack: Record<'add' | 'addRelativeTo', (middleware: Middleware, options: object) => void>;
}

const gated = new WeakSet<object>();

/** Waiting here runs neither the client's timer nor the life of a signature. */
export function gateAwsClient(guard: Guard, client: object): void {
  if (gated.has(client)) return;
  gated.add(client);
  const place = { name: 'ratewatchGate', relation: 'before', toMiddleware: 'httpSigningMiddleware', override: true };
  const { middlewareStack } = client as Client;
  middlewareStack.addRelativeTo((next, context) => (args) => pass(guard, next, args, context), place);
  middlewareStack.add(guardBody, { name: 'ratewatchBody', step: 'deserialize', priority: 'low', override: true });
}

/** It sits below the deserializer, which begins to read a stream before it hands that up. */
const guardBody: Middleware = (next) => async (args) => {
  const result = await next(args);
  const passage = contextStorage.getStore()?.passage;
  if (passage && isNodeStream(result.response?.body)) failWhenCut(result.response.body, passage);
  return result;
};

function pass(guard: Guard, next: Handler, args: Parameters<Handler>[0], context: Context): ReturnType<Handler> {
  const { protocol, hostname, port, path, headers, body } = args.request;
  const origin = `${protocol}//${hostname}${port ? `:${port}` : ''}`;
  const readable = typeof body === 'string' || body instanceof Uint8Array;
  const original = readable ? ModelRequest.of(origin + path, headerSource(headers), body) : undefined;
  if (!original) return next(args);
  const identity = context['__smithy_context']?.selectedHttpAuthScheme?.identity;
  original.signer = identity?.accessKeyId ?? identity?.token;

  function changed({ url, text }: ModelRequest): HttpRequest {
    const length = { 'content-length': String(Buffer.byteLength(text)) };
    const changes = { path: url.slice(origin.length), body: text, headers: { ...headers, ...length } };
    return Object.assign(Object.create(Object.getPrototypeOf(args.request)), args.request, changes);
  }
  return guard.pass(original, {
    signal: contextStorage.getStore()?.client?.options.signal,
    send: (request) =>
      next(request.url === original.url && request.body === body ? args : { ...args, request: changed(request) }),
    deliver: (result) => result,
  });
}
