// Makes calls of mixed sizes on a fixed schedule, whatever becomes of earlier ones.
import { setTimeout as sleep } from 'node:timers/promises';
import OpenAI from 'openai';

const { url, calls, gapMs } = JSON.parse(process.argv[2]);
const client = new OpenAI({ baseURL: url, apiKey: 'test' });

async function ask(index) {
  await sleep(index * gapMs);
  const content = ' the'.repeat(200 + ((index * 373) % 800));
  await client.chat.completions.create({ model: 'gpt-5', messages: [{ role: 'user', content }] });
}

await Promise.all(Array.from({ length: calls }, (_, index) => ask(index)));
