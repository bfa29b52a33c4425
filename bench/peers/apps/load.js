import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import OpenAI from 'openai';
import { measure } from './measure.js';

const CHUNKS = 500;
const openai = new OpenAI({ maxRetries: 0 });

const question = [{ role: 'user', content: 'Say hello.' }];
const paragraph = 'The committee read the "draft" twice, and asked for the figures by region.\n'.repeat(137);
const conversation = Array.from({ length: 20 }, (_, turn) => ({
  role: turn % 2 ? 'user' : 'assistant',
  content: `${turn}. ${paragraph}`,
}));

async function ask(messages) {
  const completion = await openai.chat.completions.create({ model: 'small', messages });
  assert.ok(completion.choices[0].message.content);
}

async function readStream(client, model) {
  let chunks = 0;
  const request = { model, messages: question, stream: true, stream_options: { include_usage: true } };
  for await (const chunk of await client.chat.completions.create(request))
    if (chunk.choices[0]?.delta.content) chunks++;
  assert.equal(chunks, CHUNKS);
}

/** A client whose fetch replays a stream of the simulator's, one event for each read. */
async function replayingClient() {
  const frames = (await readFile(process.env.BENCH_STREAM_FILE, 'utf8'))
    .split(/(?<=\n\n)/)
    .map((frame) => new TextEncoder().encode(frame));
  const fetch = async () => {
    let next = 0;
    const pull = (controller) => (next < frames.length ? controller.enqueue(frames[next++]) : controller.close());
    return new Response(new ReadableStream({ pull }), { headers: { 'content-type': 'text/event-stream' } });
  };
  return new OpenAI({ fetch });
}

await measure({
  small: () => ({ work: () => ask(question), warmUp: 1500, count: 1500, atOnce: 4 }),
  prompt: () => ({ work: () => ask(conversation), warmUp: 50, count: 250, atOnce: 4 }),
  stream: () => ({
    work: () => readStream(openai, 'paced'),
    warm: () => readStream(openai, 'burst'),
    warmUp: 20,
    count: 60,
    atOnce: 20,
  }),
  async 'stream-in-memory'() {
    const client = await replayingClient();
    return { work: () => readStream(client, 'burst'), warmUp: 50, count: 150 };
  },
  request: () => ({
    work: async () => (await fetch(process.env.BENCH_OTHER_URL)).text(),
    warmUp: 500,
    count: 1000,
    atOnce: 4,
  }),
});
