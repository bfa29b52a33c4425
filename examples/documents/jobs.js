// The durable definitions live in a module that starts no work, so that `ratewatch dlq replay` can load it too.
import { writeFile } from 'node:fs/promises';
import OpenAI from 'openai';
import { checkpoint, durable } from 'ratewatch';

const client = new OpenAI({ maxRetries: 0 });

async function ask(instruction, text) {
  const messages = [{ role: 'user', content: `${instruction}\n\n${text}` }];
  const answer = await client.chat.completions.create({ model: 'gpt-5', messages });
  return answer.choices[0].message.content;
}

export const ingest = durable('ingest', async (document) => {
  const facts = await Promise.all(
    document.pages.map((page, key) => checkpoint('extract', { key }, () => ask('List the facts on this page.', page))),
  );
  const summary = await checkpoint('summarise', () => ask('Summarise these facts.', facts.join('\n')));
  // Saving is a stage too, so that a replay does it. A stage may run twice, so it must be safe to repeat.
  await checkpoint('save', () => writeFile(`${document.id}.txt`, summary));
  return summary;
});
