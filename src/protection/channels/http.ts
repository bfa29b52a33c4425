// A model request made with node:http gets no socket of its own, since one that waited would be closed as idle. Its body
// is gathered, each attempt is a real request like it, and the app's request relays what happens to the last.
import type { Agent, ClientRequest, IncomingMessage, RequestOptions } from 'node:http';
import type { Socket } from 'node:net';
import { headerSource } from '../../providers/headers.js';
import { recognise } from '../../providers/routes.js';
import { contextStorage } from '../../tracking/context.js';
import { isUnadmitted, type Guard } from '../guard.js';
import { ModelRequest } from '../model-request.js';
import { failWhenCut, statusError } from './node-body.js';

type AddRequest = (this: Agent, request: ClientRequest, options: RequestOptions) => void;

const http = process.getBuiltinModule('node:http');
/** The options of our own requests, which Node hands on to the agent. */
const OURS = Symbol('ratewatch.attempt');

export function gateHttpAgents(guard: Guard): () => void {
  const prototype = http.Agent.prototype as unknown as { addRequest: AddRequest };
  const original = prototype.addRequest;
  let active = true;
  prototype.addRequest = function (request, options, ...rest) {
    const url = active && request.method === 'POST' && !request.headersSent && urlOf(request);
    if (!url || !recognise(url) || OURS in options || !isUnadmitted())
      return original.call(this, request, options, ...rest);
    new StandIn(guard, request, url, { ...options, agent: this, protocol: request.protocol });
  };
  return () => (active = false);
}

function urlOf(request: ClientRequest): string {
  const { path, protocol } = request;
  return path.startsWith('/') ? `${protocol}//${String(request.getHeader('host') ?? request.host)}${path}` : path;
}

class StandIn {
  readonly #outer: ClientRequest;
  readonly #url: string;
  readonly #options: RequestOptions;
  readonly #stop = new AbortController();
  readonly #socket = this.#unconnectedSocket();
  #inner: ClientRequest | undefined;
  #timeoutMs: number | undefined;
  #answered = false;

  constructor(guard: Guard, outer: ClientRequest, url: string, options: RequestOptions) {
    this.#outer = outer;
    this.#url = url;
    this.#options = options;
    // A piped body ends in the context of its source.
    const context = contextStorage.getStore() ?? {};
    const pieces: Uint8Array[] = [];
    const take = (...args: unknown[]) => {
      const [piece, encoding] = args;
      const done = args.find((argument) => typeof argument === 'function') as (() => void) | undefined;
      if (piece instanceof Uint8Array) pieces.push(Buffer.from(piece));
      else if (typeof piece === 'string')
        pieces.push(Buffer.from(piece, typeof encoding === 'string' ? (encoding as BufferEncoding) : 'utf8'));
      if (done) process.nextTick(done);
      return true;
    };
    Object.assign(outer, {
      write: take,
      flushHeaders() {},
      end: (...args: unknown[]) => {
        if (outer.finished || outer.destroyed) return outer;
        take(...args);
        outer.finished = true;
        process.nextTick(() => outer.emit('finish'));
        contextStorage.run(context, () => this.#run(guard, Buffer.concat(pieces.splice(0))));
        return outer;
      },
      setTimeout: (ms: number, onTimeout?: () => void) => {
        this.#setIdleTimeout(ms);
        return onTimeout ? outer.once('timeout', onTimeout) : outer;
      },
      destroy: (error?: Error) => {
        if (outer.destroyed) return outer;
        outer.destroyed = true;
        this.#stop.abort(error);
        this.#inner?.destroy(error);
        if (!outer.finished) process.nextTick(() => this.#fail(this.#stop.signal.reason));
        return outer;
      },
    });
  }

  #setIdleTimeout(ms: number): void {
    this.#timeoutMs = ms;
    this.#inner?.setTimeout(ms);
  }

  /** Libraries start their timers when a request gets its socket, and take an error on that for the request's end. */
  #unconnectedSocket(): Socket {
    const socket = new (process.getBuiltinModule('node:net').Socket)();
    process.nextTick(() => this.#outer.destroyed || this.#outer.emit('socket', socket));
    return Object.assign(socket, {
      setTimeout: (ms: number, onTimeout?: () => void) => {
        this.#setIdleTimeout(ms);
        return onTimeout ? socket.once('timeout', onTimeout) : socket;
      },
      destroy: (error?: Error) => (this.#outer.destroy(error), socket),
    });
  }

  #run(guard: Guard, body: Buffer): void {
    const original = ModelRequest.of(this.#url, headerSource(this.#outer.getHeaders()), body);
    const response = !original
      ? this.#send(this.#url, body)
      : guard.pass<IncomingMessage>(original, {
          signal: this.#stop.signal,
          send: (request) => this.#send(request.url, request.body),
          discard: () => this.#inner?.destroy(),
          deliver: (result, passage, final) => {
            if (!final?.verdict) return (failWhenCut(result, passage), result);
            this.#inner?.destroy();
            throw final.verdict(statusError(result.statusCode, result.headers));
          },
        });
    // Outside the promise, so that what the app's listeners throw is an exception, as it would have been.
    response.then(
      (result) => queueMicrotask(() => this.#answer(result)),
      (error: unknown) => queueMicrotask(() => this.#fail(error)),
    );
  }

  #send(url: string, body: string | Uint8Array = ''): Promise<IncomingMessage> {
    const outer = this.#outer;
    const headers = Object.fromEntries(outer.getRawHeaderNames().map((name) => [name, outer.getHeader(name)]));
    const path = url.slice(this.#url.length - outer.path.length);
    const options = { ...this.#options, method: 'POST', path, headers, [OURS]: true };
    const inner = (this.#inner = new http.ClientRequest(options));
    inner.removeHeader('transfer-encoding');
    inner.setHeader('Content-Length', Buffer.byteLength(body));
    if (this.#timeoutMs !== undefined) inner.setTimeout(this.#timeoutMs);
    inner.on('timeout', () => inner === this.#inner && (outer.emit('timeout'), this.#socket.emit('timeout')));
    return new Promise((resolve, reject) => {
      inner.on('response', resolve);
      inner.on('error', (error) =>
        this.#answered && inner === this.#inner ? outer.emit('error', error) : reject(error),
      );
      inner.end(body);
    });
  }

  #answer(response: IncomingMessage): void {
    const outer = this.#outer;
    const close = () => Object.assign(outer, { destroyed: true }).emit('close');
    this.#answered = true;
    Object.assign(outer, { res: response, socket: response.socket });
    if (!outer.emit('response', response)) response.resume();
    if (this.#inner?.closed) close();
    else this.#inner?.on('close', close);
  }

  #fail(error: unknown): void {
    const outer = this.#outer;
    const hungUp = error instanceof DOMException && error === this.#stop.signal.reason;
    outer.destroyed = true;
    outer.emit('error', hungUp ? Object.assign(new Error('socket hang up'), { code: 'ECONNRESET' }) : error);
    outer.emit('close');
  }
}
