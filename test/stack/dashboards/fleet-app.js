// One process of the fleet. It does one job each second, by the clock, until its stdin ends.
import { setTimeout as sleep } from 'node:timers/promises';
import { agent, cached, durable, fallback, pipeline } from 'ratewatch';
import { connect } from '#support/clients.js';

const { urls, client: clientName = 'openai', job = 'steady', agent: name, ...question } = JSON.parse(process.argv[2]);
const client = await connect(clientName, { urls });
/** The prompt begins with the agent's name, for the simulator's books. Its last word may ask for a fault. */
const ask = (word) => client.ask({ ...question, prompt: `${name} ${word}` });

const classify = cached('classify', ask);
const publish = durable('publish', ask);

const JOBS = {
  steady: (turn) => ask(turn),
  storm: (turn) => ask(`${turn} refuse-twice`),
  nulls: (turn) => ask(turn % 2 ? 'fail' : turn).catch(() => null),
  async guarded(turn) {
    if (turn === 0) await publish('fail', { id: 'first' });
    await classify(`topic-${turn % 5}`);
    return fallback([() => client.ask({ ...question, model: 'gpt-spent' }), () => ask(turn)]);
  },
};

let isStopping = false;
process.stdin.on('end', () => (isStopping = true)).resume();

const start = performance.now();
for (let turn = 0; !isStopping; turn++) {
  pipeline('ingest', () => agent(name, () => JOBS[job](turn))).catch((error) => console.log(`failed: ${error.name}`));
  await sleep(Math.max(0, start + (turn + 1) * 1000 - performance.now()));
}
