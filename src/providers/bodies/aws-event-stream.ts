// A frame is its length, its headers' length, a checksum, the headers, the payload and another checksum.
// AWS's codec leaves the splitting to its caller, checks sums that the app's SDK checks again, and can be neither
// loaded cheaply at start-up nor required later from inside a bundle. So the two headers that matter are found here.
import type { Events, Framing } from './events.js';

const PRELUDE_LENGTH = 12;
const CHECKSUM_LENGTH = 4;
/** A string header's name is followed by a byte for its type and two for its length. */
const VALUE_OFFSET = 3;
const CHUNK_BYTES = /"bytes"\s*:\s*"/;

function uint32(text: string, index: number): number {
  const high = (text.charCodeAt(index) << 8) | text.charCodeAt(index + 1);
  return high * 0x10000 + ((text.charCodeAt(index + 2) << 8) | text.charCodeAt(index + 3));
}

function header(headers: string, name: string): string | undefined {
  const found = headers.indexOf(name);
  if (found === -1) return undefined;
  const start = found + name.length + VALUE_OFFSET;
  return headers.slice(start, start + headers.charCodeAt(start - 1));
}

/** Invoke wraps the model's own event in base64. */
function base64In(payload: string): string {
  const match = CHUNK_BYTES.exec(payload);
  const start = match ? match.index + match[0].length : 0;
  return payload.slice(start, payload.indexOf('"', start));
}

function decode(base64: string): string {
  return Buffer.from(base64, 'base64').toString('latin1');
}

/** Decoding costs by the call more than by the byte, so a run of chunks is searched as one, and halved if need be. */
function readChunks(chunks: string[], events: Events): void {
  const last = chunks.at(-1);
  if (last === undefined) return;
  if (chunks.length === 1) return events.offer(decode(last));
  // Padding would end the decoding, so it is made data.
  const all = decode(chunks.join('').replaceAll('=', 'A'));
  if (events.nextNotable(all, 0) === -1) return events.skip(all, decode(last));
  const half = chunks.length >> 1;
  readChunks(chunks.slice(0, half), events);
  readChunks(chunks.slice(half), events);
}

function readFrame(type: string | undefined, headers: string, payload: string, events: Events): void {
  if (type === undefined) events.fail(payload, header(headers, ':exception-type') ?? header(headers, ':error-code'));
  else if (type === 'contentBlockDelta') events.offer(payload, type);
  else if (type.endsWith('Exception')) events.fail(payload, type);
  else events.read(payload, type);
}

export const awsEventStream: Framing = (text, events) => {
  const chunks: string[] = [];
  let used = 0;
  let isBroken = false;
  while (used + PRELUDE_LENGTH <= text.length) {
    const end = used + uint32(text, used);
    const headersStart = used + PRELUDE_LENGTH;
    const payloadStart = headersStart + uint32(text, used + 4);
    isBroken = payloadStart === headersStart || payloadStart + CHECKSUM_LENGTH > end;
    if (isBroken || end > text.length) break;
    const headers = text.slice(headersStart, payloadStart);
    const payload = text.slice(payloadStart, end - CHECKSUM_LENGTH);
    const type = header(headers, ':event-type');
    if (type === 'chunk') {
      chunks.push(base64In(payload));
    } else {
      if (chunks.length > 0) readChunks(chunks.splice(0), events);
      readFrame(type, headers, payload, events);
    }
    used = end;
  }
  readChunks(chunks, events);
  // With no trustworthy length there is no next frame to find.
  if (isBroken) events.unreadable = Infinity;
  return used;
};
