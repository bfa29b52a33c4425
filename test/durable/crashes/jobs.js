// The pipeline of the crash trial. It notes in a journal what it does, for the trial to audit.
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import OpenAI from 'openai';
import { checkpoint, durable } from 'ratewatch';

const { TRIAL_URL, TRIAL_JOURNAL, TRIAL_LEASE_MS } = process.env;
const client = new OpenAI({ baseURL: TRIAL_URL, apiKey: 'test', maxRetries: 0 });

const note = (entry) => appendFileSync(TRIAL_JOURNAL, `${JSON.stringify(entry)}\n`);

export function accepted(id) {
  note({ event: 'accepted', id });
  // The trial may have hung up already.
  process.send?.(id, () => {});
}

async function ask(content) {
  const stream = await client.chat.completions.create({
    model: 'gpt-5',
    stream: true,
    messages: [{ role: 'user', content }],
  });
  let text = '';
  for await (const chunk of stream) text += chunk.choices[0]?.delta.content ?? '';
  return text;
}

export const job = durable(
  'trial',
  async ({ id }, { attempt }) => {
    accepted(id);
    async function stage(name) {
      const result = await checkpoint(name, async () => {
        note({ event: 'began', id, stage: name, attempt });
        return { stage: name, text: await ask(`${id} ${name}`), mark: randomUUID() };
      });
      note({ event: 'stored', id, stage: name, mark: result.mark });
      return result;
    }
    return [await stage('read'), ...(await Promise.all([stage('left'), stage('right')])), await stage('join')];
  },
  { leaseMs: Number(TRIAL_LEASE_MS), retryDelayMs: 50 },
);
