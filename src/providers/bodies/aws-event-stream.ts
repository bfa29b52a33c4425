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
function unwrap(payload: string): string {
  const match = CHUNK_BYTES.exec(payload);
  if (!match) return payload;
  const start = match.index + match[0].length;
  return Buffer.from(payload.slice(start, payload.indexOf('"', start)), 'base64').toString('latin1');
}

function readFrame(headers: string, payload: string, events: Events): void {
  const type = header(headers, ':event-type');
  if (type === undefined) events.fail(payload, header(headers, ':exception-type') ?? header(headers, ':error-code'));
  else if (type === 'chunk') events.offer(unwrap(payload));
  else if (type === 'contentBlockDelta') events.offer(payload, type);
  else if (type.endsWith('Exception')) events.fail(payload, type);
  else events.read(payload, type);
}

export const awsEventStream: Framing = (text, events) => {
  let used = 0;
  while (used + PRELUDE_LENGTH <= text.length && !events.isHopeless) {
    const end = used + uint32(text, used);
    const payloadStart = used + PRELUDE_LENGTH + uint32(text, used + 4);
    if (payloadStart === used + PRELUDE_LENGTH || payloadStart + CHECKSUM_LENGTH > end) {
      // With no trustworthy length there is no next frame to find.
      events.unreadable = Infinity;
    } else if (end <= text.length) {
      readFrame(
        text.slice(used + PRELUDE_LENGTH, payloadStart),
        text.slice(payloadStart, end - CHECKSUM_LENGTH),
        events,
      );
      used = end;
    } else break;
  }
  return used;
};
