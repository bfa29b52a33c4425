// The demo's app. It is ordinary code with ordinary mistakes, and knows ratewatch only for naming its agents.
import { agent, pipeline, step } from '../entries/index.js';
import { BATCH_SIZE, MODELS, type Models, TOPICS } from './cast.js';

const SOURCES = ['news', 'papers', 'forums'];
const SEARCH_TIMEOUT_MS = 3000;
const words = (count: number) => 'lorem '.repeat(count);

function research(models: Models, topic: string, source: string): Promise<string> {
  const prompt = `Search ${source} for ${topic}. ${words(1000)}`;
  // A timeout looks like a slow model, so a smaller one is asked.
  return step(source, () =>
    models.ask(MODELS.large, prompt, SEARCH_TIMEOUT_MS).catch(() => models.ask(MODELS.small, prompt)),
  );
}

async function checkFacts(models: Models, topic: string, notes: string[]): Promise<string | null> {
  try {
    return await models.ask(MODELS.large, `Check the facts on ${topic}. ${notes.join(' ')}`);
  } catch {
    // As many frameworks do.
    return null;
  }
}

async function write(models: Models, topic: string, notes: string[]): Promise<string> {
  let text = '';
  for await (const piece of models.stream(MODELS.writer, `Write about ${topic}. ${notes.join(' ')}`)) text += piece;
  return text;
}

async function brief(models: Models, topic: string): Promise<void> {
  await agent('planner', () => models.ask(MODELS.small, `Plan a briefing on ${topic}. ${words(200)}`));
  const notes = await agent('researcher', () => Promise.all(SOURCES.map((source) => research(models, topic, source))));
  await agent('fact-checker', () => checkFacts(models, topic, notes));
  const text = await agent('writer', () => write(models, topic, notes));
  agent('archiver', () => {
    // Nobody waits for this.
    models.ask(MODELS.small, `Tag the briefing on ${topic}. ${text}`).catch(() => {});
    return 'queued';
  });
  console.log(`ok  briefing on ${topic}`);
}

async function briefings(models: Models): Promise<void> {
  await Promise.all(TOPICS.map((topic) => pipeline('briefing', () => brief(models, topic))));
  console.log(`${TOPICS.length} briefings written, 0 errors`);
}

async function batch(models: Models): Promise<void> {
  const classify = (index: number) =>
    agent('classifier', () => models.ask(MODELS.small, `Classify ticket ${index}. ${words(100)}`));
  await Promise.allSettled(Array.from({ length: BATCH_SIZE }, (_, index) => classify(index)));
}

/** Runs the job that the command line names, against the simulator that it names. */
export function runApp(connect: (urls: { openai: string; anthropic: string }) => Models) {
  const [job, openai = '', anthropic = ''] = process.argv.slice(2);
  const models = connect({ openai, anthropic });
  return job === 'batch' ? batch(models) : briefings(models);
}
