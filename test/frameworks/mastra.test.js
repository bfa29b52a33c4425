import { test } from 'vitest';
import { expectCases, expectOrphan, expectUnchanged, ok } from './support.js';

const APP = 'mastra';
const writerEnds = (result) => ({ scopes: [`agent writer ${result}`, `pipeline writer ${result}`] });

const NAMING = {
  three: {
    calls: [...ok('flow/planner/-', 'flow/planner/-', 'flow/critic/-'), 'flow/researcher/- ok x2'],
    scopes: [
      ...ok('pipeline flow', 'step plan', 'agent planner', 'step lookup', 'agent researcher'),
      ...ok('step review', 'step judge', 'agent critic'),
    ],
    anomalies: ['retry_absorbed flow/researcher/-'],
  },
  unhosted: writerEnds('ok'),
  streamedTool: {
    calls: [...ok('planner/planner/-', 'planner/planner/-'), 'planner/researcher/- ok x2'],
    anomalies: ['retry_absorbed planner/researcher/-'],
  },
  explicit: { calls: ok('mine/boss/writer') },
};

const HEALTHY = {
  stepRetries: { scopes: ['step write error', ...ok('pipeline flow', 'step write', 'agent writer')] },
  failedWorkflow: { scopes: ['agent writer error', 'step write error', 'pipeline flow error'] },
  suspend: { scopes: [1, 2].flatMap(() => ok('pipeline flow', 'step review', 'agent writer')) },
  approval: { scopes: ok('pipeline planner', 'agent planner', 'pipeline planner', 'agent planner', 'step lookup') },
  streamedWorkflow: { scopes: ok('pipeline flow', 'step write', 'agent writer') },
  // Two tries in each of three runs of Mastra's model step.
  rethrown: { calls: ['writer/writer/- rate_limited x6'], ...writerEnds('error') },
  abort: writerEnds('cancelled'),
  slowStream: writerEnds('ok'),
  handedOut: { scopes: ok('pipeline mine', 'agent writer') },
  leftStream: writerEnds('ok'),
  // Mastra reads the response to its end regardless, so nothing is abandoned.
  unreadStream: { calls: ok('writer/writer/-'), ...writerEnds('cancelled') },
  awaitedStream: writerEnds('error'),
  awaitedOutput: writerEnds('error'),
};

const FAULTS = {
  swallowed: { anomalies: ['swallowed_error flow/writer/write'] },
  failedStream: { anomalies: ['swallowed_error writer/writer/-', 'null_result writer/writer/-'] },
  toolFails: { anomalies: ['swallowed_error planner/planner/lookup'] },
  empty: { anomalies: ['empty_response writer/writer/-', 'null_result writer/writer/-'] },
  cut: { anomalies: ['truncated_stream writer/writer/-'] },
};

// Mastra sleeps for seconds between its tries, so these run side by side.
test('names agents and their faults, raises nothing when healthy, changes nothing, and names an orphan', () =>
  Promise.all([
    expectUnchanged(APP, { ...NAMING, ...HEALTHY, ...FAULTS }),
    expectOrphan(APP, ['orphaned_promise writer/writer/-']),
  ]));

test('does the same in CommonJS, and finds a pipeline that can never finish', () =>
  expectCases(APP, { ...NAMING, stuck: { anomalies: ['stuck_pipeline flow/-/-'] } }, { as: 'commonjs' }));

test.for([undefined, 'commonjs'])('joins the retries of an app that imports no workflows (%s)', (as) =>
  expectCases(
    'mastra-agent',
    { retried: { calls: ['writer/writer/- ok x2'], anomalies: ['retry_absorbed writer/writer/-'] } },
    { as },
  ),
);

test('a workflow that sleeps is not stuck', () =>
  expectCases(APP, { sleeps: { calls: ok('flow/writer/-') } }, { env: { RATEWATCH_STUCK_MS: '2500' } }));

test('watches the wire and explicit scopes alone in a bundle', () =>
  expectCases(
    APP,
    { explicit: { calls: ok('mine/boss/-') }, cut: { scopes: [], anomalies: ['truncated_stream -/-/-'] } },
    { as: 'bundled' },
  ));
