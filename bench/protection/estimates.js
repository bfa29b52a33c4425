import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { estimateTokens } from 'ratewatch';
import { recognise } from '../../dist/providers/routes.js';
import { printTable } from '../support/markdown.js';

const ROOT = join(import.meta.dirname, '..', '..');
const RECORDINGS = join(ROOT, '..', 'shared', 'recordings', 'recordings.jsonl');
const PROMPT_TOKENS = 4000;

const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share + 0.5)];
const percent = (share) => `${(share * 100).toFixed(1)}%`;

/** Different stretches of the manual, as chats of eight messages. */
function prompts(model) {
  const pages = readdirSync(join(ROOT, 'docs')).filter((name) => name.endsWith('.md'));
  const text = pages.map((name) => readFileSync(join(ROOT, 'docs', name), 'utf8')).join('\n');
  const length = Math.round((text.length * PROMPT_TOKENS) / estimateTokens(text, { model: 'gpt-5' }) / 8);
  return Array.from({ length: 200 }, (_, index) => {
    const start = (index * 7919) % (text.length - 8 * length);
    const content = (at) => text.slice(start + at * length, start + (at + 1) * length);
    return {
      model,
      messages: Array.from({ length: 8 }, (_, at) => ({ role: at % 2 ? 'assistant' : 'user', content: content(at) })),
    };
  });
}

function medianMs(model) {
  const times = prompts(model).map((request) => {
    const start = performance.now();
    estimateTokens(request);
    return performance.now() - start;
  });
  return quantile(times, 0.5).toFixed(2);
}

/** The errors of every recording that reports its input, with no calibration. */
function errors(openai) {
  const recordings = readFileSync(RECORDINGS, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const chosen = recordings.filter(
    ({ host, expect }) => expect.inputTokens && /openai\.|azure\./.test(host) === openai,
  );
  const all = chosen.map(({ host, path, request, expect }) => {
    const model = request.model ?? recognise(`https://${host}${path}`).model;
    return Math.abs(estimateTokens(request, { model }) / expect.inputTokens - 1);
  });
  return [all.length, percent(quantile(all, 0.5)), percent(quantile(all, 0.9))];
}

export function printEstimates() {
  const recorded = existsSync(RECORDINGS);
  const accuracy = (openai) => (recorded ? errors(openai) : ['none found', '', '']);
  console.log('Targets: under 2 ms; a median error under 5% for OpenAI and 15% for others.\n');
  printTable(
    ['Estimate', 'ms for 4,000 tokens', 'Recordings', 'Median error', 'p90 error'],
    [
      ['OpenAI and Azure', medianMs('gpt-5'), ...accuracy(true)],
      ['Others', medianMs('claude-haiku-4-5'), ...accuracy(false)],
    ],
  );
}
