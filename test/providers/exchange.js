import { readRequest } from '../../dist/providers/requests.js';
import { readResponse } from '../../dist/providers/responses.js';
import { recognise } from '../../dist/providers/routes.js';

export const NOW = Date.parse('2026-01-01T00:00:00Z');
export const CHAT_URL = 'https://api.openai.com/v1/chat/completions';
export const CHAT_REQUEST = { model: 'm', messages: [{ role: 'user', content: 'Say hello' }] };

export const headersOf = (headers = {}) => new Map(Object.entries(headers));

/** A reader for the response to one request. */
export function open({ url = CHAT_URL, request = CHAT_REQUEST, status = 200, headers, type = 'application/json' }) {
  const route = recognise(url);
  const facts = readRequest(route, JSON.stringify(request), headersOf());
  return readResponse(route, facts, status, headersOf({ 'content-type': type, ...headers }), NOW);
}

export function bytesOf(body = '') {
  if (body instanceof Uint8Array) return body;
  return Buffer.from(typeof body === 'string' ? body : JSON.stringify(body));
}

/** What an exchange comes to, with its body split at the offsets in `cuts`. */
export function answerTo(exchange, cuts = []) {
  const reader = open(exchange);
  const bytes = bytesOf(exchange.body);
  let start = 0;
  for (const end of [...cuts.toSorted((a, b) => a - b), bytes.length]) {
    const chunk = Uint8Array.from(bytes.subarray(start, end));
    reader.push(chunk);
    // The app may reuse its buffer at once.
    chunk.fill(0);
    // Makes the reader look at this very boundary, where it would otherwise gather more first.
    if (end % 2 === 1) reader.progress();
    start = end;
  }
  return reader.finish(exchange.whole ?? true);
}
