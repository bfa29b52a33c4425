// An HTTP/2 stream sends its headers as it opens, so the app is given a stand-in, and each attempt opens a real one.
import type { ClientHttp2Session, ClientHttp2Stream, IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http2';
import { headerSource } from '../../providers/headers.js';
import { recognise } from '../../providers/routes.js';
import { contextStorage } from '../../tracking/context.js';
import type { OpenStream } from '../../tracking/gate.js';
import { isUnadmitted, type Guard } from '../guard.js';
import { ModelRequest } from '../model-request.js';
import { failWhenCut, statusError } from './node-body.js';

const { Duplex } = process.getBuiltinModule('node:stream');

interface Target {
  session: ClientHttp2Session;
  origin: string;
  headers: OutgoingHttpHeaders;
  open: OpenStream;
}

export function gatedHttp2(guard: Guard, target: Target): ClientHttp2Stream | undefined {
  const { origin, headers } = target;
  if (!recognise(origin + String(headers[':path'])) || !isUnadmitted()) return undefined;
  return new StandIn(guard, target) as unknown as ClientHttp2Stream;
}

class StandIn extends Duplex {
  readonly session: ClientHttp2Session;
  readonly #guard: Guard;
  readonly #target: Target;
  readonly #context = contextStorage.getStore() ?? {};
  readonly #stop = new AbortController();
  readonly #pieces: Buffer[] = [];
  #inner: ClientHttp2Stream | undefined;
  #timeoutMs = 0;
  #answered = false;

  constructor(guard: Guard, target: Target) {
    super();
    this.session = target.session;
    this.#guard = guard;
    this.#target = target;
  }

  get rstCode(): number | undefined {
    return this.#inner?.rstCode;
  }

  setTimeout(ms: number, onTimeout?: () => void): this {
    this.#timeoutMs = ms;
    this.#inner?.setTimeout(ms);
    return onTimeout ? this.once('timeout', onTimeout) : this;
  }

  close(code?: number, onClose?: () => void): void {
    if (onClose) this.once('close', onClose);
    this.#stop.abort();
    this.#inner?.close(code);
    if (!this.#answered) this.destroy();
  }

  override _write(piece: Buffer, _encoding: string, done: () => void): void {
    this.#pieces.push(piece);
    done();
  }

  override _final(done: () => void): void {
    contextStorage.run(this.#context, () => this.#run(Buffer.concat(this.#pieces.splice(0))));
    done();
  }

  override _read(): void {
    if (this.#answered) this.#inner?.resume();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#stop.abort(error ?? undefined);
    this.#inner?.destroy();
    done(error);
  }

  #run(body: Buffer): void {
    const { origin, headers, session } = this.#target;
    const url = origin + String(headers[':path']);
    const original = ModelRequest.of(url, headerSource(headers), body);
    const response = !original
      ? this.#send(url, body)
      : this.#guard.pass<IncomingHttpHeaders>(original, {
          signal: this.#stop.signal,
          send: (request) => this.#send(request.url, request.body),
          canResend: () => !session.closed && !session.destroyed,
          discard: () => this.#inner?.destroy(),
          deliver: (result, passage, final) => {
            if (final?.verdict) throw final.verdict(statusError(Number(result[':status']), result));
            return (failWhenCut(this, passage), result);
          },
        });
    response.then(
      (result) => queueMicrotask(() => this.#answer(result)),
      (error: Error) => this.destroy(error),
    );
  }

  #send(url: string, body: string | Uint8Array = ''): Promise<IncomingHttpHeaders> {
    const { origin, headers, open } = this.#target;
    return new Promise((resolve, reject) => {
      const length = 'content-length' in headers ? { 'content-length': Buffer.byteLength(body) } : undefined;
      const inner = (this.#inner = open({ ...headers, ...length, ':path': url.slice(origin.length) }));
      inner.setTimeout(this.#timeoutMs);
      inner.on('timeout', () => this.emit('timeout')).on('response', resolve);
      inner.on('error', (error) => (this.#answered && inner === this.#inner ? this.destroy(error) : reject(error)));
      inner.on('close', () => reject(new Error('The HTTP/2 stream closed without a response.')));
      inner.end(body);
    });
  }

  #answer(headers: IncomingHttpHeaders): void {
    const inner = this.#inner!;
    this.#answered = true;
    inner.on('data', (chunk) => this.push(chunk) || inner.pause());
    inner.on('trailers', (trailers, flags) => this.emit('trailers', trailers, flags));
    const end = () => this.push(null);
    if (inner.destroyed) end();
    else inner.once('end', end).once('close', () => inner.readableEnded || end());
    this.emit('response', headers, 0);
  }
}
