import type { ClientRequest, IncomingMessage } from 'node:http';
import { guarded } from '../../platform/guard.js';
import { recognise } from '../../providers/routes.js';
import { Attempt } from '../../tracking/attempt.js';
import { before, patch, type Undo, undoAll } from '../patch.js';
import { gate } from '../../tracking/gate.js';
import { BodyCollector } from './collector.js';
import { headerSource } from '../../providers/headers.js';
import { observeResponse } from './node-streams.js';

type Writer = (this: ClientRequest, ...args: unknown[]) => unknown;

const exchanges = new WeakMap<ClientRequest, { attempt: Attempt; body: BodyCollector } | null>();

/** Wraps the methods that send a body, which serve `http` and `https` however the request was made. */
export function hookHttp(): Undo {
  const prototype = process.getBuiltinModule('node:http').ClientRequest.prototype;
  const wrap =
    (last: boolean) =>
    (original: Writer): Writer =>
      function (...args) {
        if (this.method === 'POST') writing(this, args[0], last);
        return original.apply(this, args);
      };
  const writers = prototype as unknown as Record<'write' | 'end', Writer>;
  return undoAll([
    patch(writers, 'write', wrap(false)),
    patch(writers, 'end', wrap(true)),
    ...(gate ? [gate.httpAgents()] : []),
  ]);
}

const writing = guarded('the HTTP hook', (request: ClientRequest, piece: unknown, last: boolean) => {
  let exchange = exchanges.get(request);
  if (exchange === undefined) {
    const attempt = attemptFor(request);
    exchange = attempt ? { attempt, body: new BodyCollector() } : null;
    if (exchange || !last) exchanges.set(request, exchange);
  }
  exchange?.body.add(piece);
  if (last) exchange?.attempt.sent(exchange.body.take());
});

function attemptFor(request: ClientRequest): Attempt | undefined {
  const { path, protocol } = request;
  // A request through a proxy names the whole URL.
  const url = path.startsWith('/') ? `${protocol}//${String(request.getHeader('host') ?? request.host)}${path}` : path;
  const route = recognise(url);
  if (!route || request.destroyed) return undefined;
  const attempt = new Attempt(route, url, headerSource(request.getHeaders()));

  let idleTimeout = false;
  before(request, 'emit', (event, detail) => {
    if (event === 'response') onResponse(attempt, detail as IncomingMessage);
    else if (event === 'error') attempt.failed(detail);
    else if (event === 'timeout') idleTimeout = true;
    else if (event === 'close' && attempt.status === undefined) attempt.stopped();
  });
  before(request, 'destroy', (error) => (idleTimeout ? attempt.end({ class: 'timeout' }) : attempt.stopped(error)));
  return attempt;
}

function onResponse(attempt: Attempt, response: IncomingMessage): void {
  observeResponse(attempt, response.statusCode ?? 0, headerSource(response.headers), response);
  before(response, 'destroy', (error) => {
    // Node's own word for a connection that closed under a response.
    if ((error as { code?: unknown } | undefined)?.code === 'ECONNRESET') attempt.failed(error);
    else attempt.stopped(error);
  });
}
