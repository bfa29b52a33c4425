// Run with a small heap: feeds 100 MB to each reader, and prints the outcomes and the most held outside the heap.
import { open } from './exchange.js';
import { awsFrame, chatBody, chatChunk, DONE, joined, SSE, streamExchange } from './samples.js';

const TOTAL_BYTES = 100e6;
const around = (text) => text.split('@');
const stream = { type: SSE };
const picture = { images: [{ url: 'data:image/png;base64,@' }] };
const prelude = Uint8Array.of(0x7f, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0);
const hugeFrame = joined([awsFrame('messageStart', {}), prelude]);

const CASES = {
  'a line of prose': [stream, 'some words ', 'data: "', '"\n\n'],
  'a JSON body of prose': [{}, 'some words ', ...around(JSON.stringify(chatBody({ content: '@' })))],
  'an AWS frame': [streamExchange('Bedrock Converse', []), 'x', hugeFrame],
  'an image in a stream': [stream, 'QUJD', ...around(chatChunk(picture) + DONE)],
  'an image in a body': [{}, 'QUJD', ...around(JSON.stringify(chatBody(picture)))],
  'a long stream': [stream, chatChunk({ content: 'word' }), '', DONE],
  vectors: [{ url: 'https://api.openai.com/v1/embeddings' }, '0.123,', '{"data":[{"embedding":[', '0]}]}'],
  'blank lines': [{}, '\n'],
  'keep-alives': [stream, `: ${'waiting '.repeat(100)}\n\n`],
  'broken events': [stream, 'data: {oops}\n\n'],
  'an error': [{ status: 429 }, 'some words '],
};

const outcomes = {};
let buffersMb = 0;
for (const [name, [exchange, unit, head = '', tail = '']] of Object.entries(CASES)) {
  const reader = open(exchange);
  const chunk = Buffer.from(unit.repeat(60_000 / unit.length));
  reader.push(Buffer.from(head));
  for (let sent = 0; sent < TOTAL_BYTES; sent += chunk.length) reader.push(chunk);
  globalThis.gc();
  buffersMb = Math.max(buffersMb, process.memoryUsage().external / 1e6);
  reader.push(Buffer.from(tail));
  outcomes[name] = reader.finish(true).outcome;
}
console.log(JSON.stringify({ outcomes, buffersMb }));
