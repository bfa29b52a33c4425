// What node:http and node:http2 share. We wrap methods of the one object, and add no listener: a listener would start
// the flow of data, or keep an error from being thrown.
import type { Readable } from 'node:stream';
import type { HeaderSource } from '../../providers/types.js';
import type { Attempt } from '../../tracking/attempt.js';
import { before } from '../patch.js';
import { BodyCollector } from './collector.js';

const MAX_INFLATED_BYTES = 256 * 1024 * 1024;

function inflate(encoding: string, bytes: string | Uint8Array | undefined): Uint8Array | undefined {
  if (bytes === undefined) return undefined;
  const zlib = process.getBuiltinModule('node:zlib');
  const { Z_SYNC_FLUSH, BROTLI_OPERATION_FLUSH } = zlib.constants;
  const maxOutputLength = MAX_INFLATED_BYTES;
  try {
    return encoding === 'br'
      ? zlib.brotliDecompressSync(bytes, { maxOutputLength, finishFlush: BROTLI_OPERATION_FLUSH })
      : zlib.unzipSync(bytes, { maxOutputLength, finishFlush: Z_SYNC_FLUSH });
  } catch {
    return undefined;
  }
}

/** Shows an attempt the body of its response as the bytes arrive, whether or not the app reads them. */
export function observeResponse(attempt: Attempt, status: number, headers: HeaderSource, stream: Readable): void {
  if (!attempt.responded(status, headers)) return;
  const encoding = headers.get('content-encoding')?.toLowerCase() ?? 'identity';
  // Inflating as it comes would be asynchronous, and the app could finish, or exit, ahead of us.
  const compressed = encoding === 'identity' ? undefined : new BodyCollector();
  attempt.body = {
    touched: () => stream.readableFlowing !== null || stream.readableDidRead,
    waiting: () => stream.readableLength === 0 && (!!stream.readableFlowing || stream.listenerCount('readable') > 0),
    inflate: compressed && (() => inflate(encoding, compressed.take())),
  };
  before(stream, 'push', (chunk) => {
    if (chunk === null) return attempt.end('whole');
    if (!(chunk instanceof Uint8Array) || attempt.done) return;
    if (!compressed) return attempt.data(chunk);
    attempt.alive();
    compressed.add(chunk);
  });
}
