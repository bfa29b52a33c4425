import { gzipSync } from 'node:zlib';
import type { Connection } from './connection.js';
import type { Reply } from './options.js';
import type { Plan } from './response.js';
import { CHUNK_END, type Frame, type SimulatedRequest } from './types.js';

export const DEFAULT_AFTER = 1;

const isWhole = (body: Plan['body']): body is Frame => typeof body === 'string' || body instanceof Uint8Array;

function halves(frame: Frame): [Buffer, Buffer] {
  const bytes = Buffer.from(frame);
  return [bytes.subarray(0, bytes.length >> 1), bytes.subarray(bytes.length >> 1)];
}

/** A body in one piece is sent in two, so that a fault can fall between them. */
function inTwo(body: Frame) {
  const [first, second] = halves(body);
  return [first, CHUNK_END, second] as const;
}

/** Sends a response, with the pacing and the faults of its reply. Tells whether all of it went. */
export async function deliver(
  plan: Plan,
  reply: Reply,
  connection: Connection,
  request: SimulatedRequest,
): Promise<boolean> {
  const { cut, stall, chunkDelayMs } = reply;
  const headers = { ...plan.headers, ...reply.headers };
  if (isWhole(plan.body) && !cut && !stall) {
    const body = reply.gzip ? gzipSync(plan.body) : plan.body;
    request.bytesSent = Buffer.byteLength(plan.body);
    if (reply.gzip) headers['content-encoding'] = 'gzip';
    connection.open(plan.status, { 'content-length': String(Buffer.byteLength(body)), ...headers });
    connection.end(body);
    return true;
  }

  connection.open(plan.status, headers, reply.gzip);
  const send = (frame: Frame) => {
    request.bytesSent += Buffer.byteLength(frame);
    return connection.write(frame);
  };
  // Blank lines can keep a JSON body alive only before it begins.
  const usualAfter = isWhole(plan.body) && reply.keepAliveMs ? 0 : DEFAULT_AFTER;
  let chunksToFault = cut || stall ? Math.min(reply.after ?? usualAfter, plan.chunks) : Infinity;

  /** Tells whether the response goes on. */
  async function playFault(next: Frame): Promise<boolean> {
    chunksToFault = Infinity;
    connection.flushHeaders();
    if (stall) await connection.keepAliveUntil(stall === true ? undefined : stall, plan.keepAlive, reply.keepAliveMs);
    if (cut === 'mid_frame') send(halves(next)[0]);
    if (cut === 'socket') await connection.destroyOnceRead();
    else if (cut) connection.end();
    return !cut && !connection.closed;
  }

  for (const part of isWhole(plan.body) ? inTwo(plan.body) : plan.body) {
    if (part === CHUNK_END) {
      chunksToFault--;
      if (chunkDelayMs !== undefined) await connection.sleep(chunkDelayMs);
    } else {
      if (chunksToFault === 0 && !(await playFault(part))) return false;
      if (!send(part)) await connection.drained();
    }
    if (connection.closed) return false;
  }
  if (chunksToFault === 0 && !(await playFault(''))) return false;
  connection.end();
  return true;
}
