// Loaded before ratewatch, as the `fetch` that it finds. For the key REPLAY_KEY it gets each reply from the simulator
// once, and from then on plays it from memory. Other requests go over loopback.
import { replyTo } from './cases.js';

export const REPLAY_KEY = 'replay';
export const replayed = { requests: 0 };

const realFetch = globalThis.fetch;
const recordings = new Map();

async function record(reply, url, init) {
  try {
    const response = await realFetch(url, init);
    const reader = response.body.getReader();
    let bytes = Buffer.alloc(0);
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      bytes = Buffer.concat([bytes, read.value]);
      if (reply.stall && bytes.includes('Hello')) await reader.cancel();
    }
    return { bytes, status: response.status, headers: [...response.headers] };
  } catch (error) {
    return { cause: { code: error.cause.code } };
  }
}

globalThis.fetch = async (url, init) => {
  const headers = new Headers(init.headers);
  if (headers.get('authorization') !== `Bearer ${REPLAY_KEY}`) return realFetch(url, init);
  const reply = replyTo(init.body, headers.get('x-stainless-retry-count'));
  if (recordings.has(reply)) replayed.requests++;
  else recordings.set(reply, record(reply, url, init));
  const { cause, bytes, ...head } = await recordings.get(reply);
  if (cause) throw new TypeError('fetch failed', { cause });
  const start = (controller) => {
    controller.enqueue(new Uint8Array(bytes));
    if (!reply.stall) controller.close();
  };
  return new Response(new ReadableStream({ start }), head);
};
