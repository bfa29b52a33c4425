import type { ServerResponse } from 'node:http';
import { constants as http2, Http2ServerResponse } from 'node:http2';
import type { Writable } from 'node:stream';
import { constants as zlib, createGzip } from 'node:zlib';
import { clearInterval, clearTimeout, setInterval, setTimeout } from '../platform/clock.js';
import type { Frame, HeaderMap } from './types.js';

/** Time for a client to read what it was sent, which it would discard along with a broken socket. */
const READING_MS = 30;

/** Node 20's HTTP/2 server can free a queued string before it has sent it, and then sends garbage. */
function bytesOf(frame: Frame): Uint8Array {
  return typeof frame === 'string' ? Buffer.from(frame) : frame;
}

/** The way back to one client, over HTTP/1.1 or HTTP/2. Every wait ends when the client leaves. */
export class Connection {
  closed = false;
  readonly #response: ServerResponse | Http2ServerResponse;
  #body: Writable;
  #wake = () => {};

  constructor(response: ServerResponse | Http2ServerResponse) {
    this.#response = response;
    this.#body = response;
    response.once('close', () => {
      this.closed = true;
      this.#wake();
    });
  }

  /** Without `event`, waits for the client to leave. */
  until(event?: Promise<unknown>): Promise<void> {
    return new Promise((resolve) => {
      const wake = () => resolve();
      this.#wake = wake;
      event?.then(wake, wake);
      if (this.closed) wake();
    });
  }

  async sleep(ms: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await this.until(new Promise((resolve) => (timer = setTimeout(resolve, ms))));
    clearTimeout(timer);
  }

  async keepAliveUntil(event: Promise<unknown> | undefined, frame: Frame, everyMs: number | undefined): Promise<void> {
    const timer = everyMs === undefined ? undefined : setInterval(() => this.write(frame), everyMs);
    await this.until(event);
    clearInterval(timer);
  }

  open(status: number, headers: HeaderMap, gzip = false): void {
    this.#response.writeHead(status, gzip ? { ...headers, 'content-encoding': 'gzip' } : headers);
    if (!gzip) return;
    this.#body = createGzip({ flush: zlib.Z_SYNC_FLUSH });
    this.#body.pipe(this.#response);
  }

  flushHeaders(): void {
    if (!(this.#response instanceof Http2ServerResponse)) this.#response.flushHeaders();
  }

  /** False when the client has fallen behind. */
  write(frame: Frame): boolean {
    return this.#body.write(bytesOf(frame));
  }

  drained(): Promise<void> {
    return this.until(new Promise((resolve) => this.#body.once('drain', resolve)));
  }

  end(frame: Frame = ''): void {
    this.#body.end(bytesOf(frame));
  }

  reset(): void {
    if (this.#response instanceof Http2ServerResponse) this.#response.stream.close(http2.NGHTTP2_INTERNAL_ERROR);
    else this.#response.socket?.resetAndDestroy();
  }

  async destroyOnceRead(): Promise<void> {
    await this.sleep(READING_MS);
    if (this.#response instanceof Http2ServerResponse) this.#response.stream.session?.destroy();
    else this.#response.destroy();
  }
}
