import { step } from 'ratewatch';
import { startSimulator } from 'ratewatch/testing';
import { connect } from '#support/clients.js';
import { placeOf, recorded } from '#support/watching.js';
import { casesFor } from './faults.js';

const [name] = process.argv.slice(2);
const simulator = await startSimulator();
const client = await connect(name, { urls: simulator.urls, maxRetries: 2 });

async function play({ id, replies, stream, question, act = (each, asked) => each.ask(asked) }) {
  simulator.script(id, ...replies.slice(0, -1), { ...replies.at(-1), times: Infinity });
  const cues = {
    secondRequestArrived: () => simulator.waitFor(id, 2),
    attemptRecorded: () => recorded((event) => event.type === 'attempt' && placeOf(event).step === id),
  };
  await step(id, () => act(client, { prompt: id, stream, ...question }, cues));
}

await Promise.allSettled(casesFor(name).map(play));
process.exit(0);
