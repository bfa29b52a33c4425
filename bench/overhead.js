// What watching adds to an app, beside other instrumentation. All run the same apps on the same openai, export to a
// sink in another process, and capture no content. Each peer is set up in its cheapest way that works.
import { Command, InvalidArgumentError } from 'commander';
import { CASES } from './overhead/cases.js';
import { CONTENDERS } from './overhead/contenders.js';
import { openStage } from './overhead/stage.js';
import { tables } from './overhead/tables.js';
import { installPeers, peerVersions } from './support/peers.js';

const someOf = (known) => (list) => {
  const names = list.split(',');
  if (!names.every((name) => Object.hasOwn(known, name)))
    throw new InvalidArgumentError(`Choose from ${Object.keys(known)}.`);
  return Object.keys(known).filter((name) => names.includes(name));
};

function positiveInteger(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1.');
  return Number(text);
}

const options = new Command('npm run bench -- overhead')
  .option('--contenders <names>', 'with commas between; bare always runs', someOf(CONTENDERS), Object.keys(CONTENDERS))
  .option('--cases <names>', 'with commas between', someOf(CASES), Object.keys(CASES))
  .option('--rounds <count>', 'how often each contender runs each case', positiveInteger, 5)
  .parse()
  .opts();
const contenders = [...new Set(['bare', ...options.contenders])];
const apps = new Set(options.cases.map((name) => CASES[name].app));
const faults = new Set();
let spans = 0;

/** A run that fails or loses spans gives no figures. */
async function checkedRun(stage, name, app) {
  try {
    const cases = options.cases.filter((one) => CASES[one].app === app);
    const { figures, expected, arrived } = await stage.run(CONTENDERS[name], app, cases);
    // Some contenders add spans for the graph itself.
    if (app === 'langgraph' ? arrived < expected : arrived !== expected)
      throw new Error(`${arrived} of ${expected} spans arrived`);
    spans += arrived;
    return figures;
  } catch (error) {
    faults.add(`${name} in the ${app} app: ${error.stderr || error.message}`);
    return {};
  }
}

async function runRound(stage, index) {
  console.error(`Round ${index + 1} of ${options.rounds}`);
  const round = Object.fromEntries(contenders.map((name) => [name, {}]));
  // Each round begins with another contender, so that none always follows the same one.
  const order = contenders.map((_, position) => contenders[(position + index) % contenders.length]);
  for (const app of apps) for (const name of order) Object.assign(round[name], await checkedRun(stage, name, app));
  return round;
}

installPeers();
const stage = await openStage();
const rounds = [];
for (let index = 0; index < options.rounds; index++) rounds.push(await runRound(stage, index));
await stage.close();

const libraries = ['openai', ...contenders.flatMap((name) => CONTENDERS[name].library ?? [])];
console.log(`Node ${process.versions.node}; ${libraries.map((name) => `${name} ${peerVersions()[name]}`).join(', ')}.`);
console.log(`Median and quartiles of ${options.rounds} interleaved rounds, each against bare in the same round.\n`);
console.log(tables(rounds, contenders, options.cases));
console.log(
  faults.size > 0
    ? `\nRuns left out:\n- ${[...faults].join('\n- ')}`
    : `\nAll ${spans.toLocaleString('en-US')} spans arrived.`,
);
if (faults.size > 0) process.exitCode = 1;
