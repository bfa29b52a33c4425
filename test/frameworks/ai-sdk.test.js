import { expect, test } from 'vitest';
import { expectCases, expectOrphan, expectUnchanged, ok, runCases } from './support.js';

const APP = 'ai-sdk';
const writerEnds = (result) => ({ scopes: [`agent writer ${result}`, `pipeline writer ${result}`] });
const BARE_RETRY = { calls: ['-/-/- ok x2'], scopes: [], anomalies: ['retry_absorbed -/-/-'] };
const RETRIED = {
  calls: ['writer/writer/- ok x2'],
  ...writerEnds('ok'),
  anomalies: ['retry_absorbed writer/writer/-'],
};
const ABANDONED = { calls: ['writer/writer/- abandoned'], anomalies: ['abandoned_stream writer/writer/-'] };
const THREE = {
  calls: [...ok('planner/planner/-', 'planner/critic/-', 'planner/planner/-'), 'planner/researcher/- ok x2'],
  scopes: ok(
    'pipeline planner',
    'agent planner',
    'step research',
    'agent researcher',
    'step criticise',
    'agent critic',
  ),
  anomalies: ['retry_absorbed planner/researcher/-'],
};
const helperNamed = (name) => ({
  calls: [...ok(`${name}/${name}/-`, `${name}/${name}/-`), `${name}/${name}/lookup ok x2`],
  anomalies: [`retry_absorbed ${name}/${name}/lookup`],
});

const CASES = {
  three: THREE,
  threeStreamed: THREE,
  agentClass: helperNamed('helper'),
  unnamed: BARE_RETRY,
  embedding: BARE_RETRY,
  unnamedLoop: { scopes: ok('pipeline generateText', 'agent generateText', 'step lookup') },
  explicit: { calls: ok('mine/boss/writer') },
  telemetryOff: { calls: ok('-/-/-'), scopes: [] },
  unrecorded: { ...writerEnds('ok'), anomalies: ['retry_absorbed writer/writer/-'] },

  approval: writerEnds('ok'),
  rethrown: { calls: ['writer/writer/- rate_limited x2'], ...writerEnds('error') },
  rethrownStream: { scopes: ['agent writer error', 'pipeline mine error'] },
  abort: writerEnds('cancelled'),
  abortStream: writerEnds('cancelled'),
  slowStream: writerEnds('ok'),
  handedOut: { scopes: ok('pipeline mine', 'agent writer') },
  leftStream: writerEnds('cancelled'),
  leftUnnamed: { scopes: [] },
  cancelledResponse: { calls: ['writer/writer/- cancelled'] },

  failedStream: { anomalies: ['swallowed_error writer/writer/-', 'null_result writer/writer/-'] },
  failedInScope: { anomalies: ['swallowed_error -/boss/-', 'null_result -/boss/-'] },
  toolFails: { anomalies: ['swallowed_error planner/planner/research'] },
  empty: { anomalies: ['empty_response writer/writer/-', 'null_result writer/writer/-'] },
  cut: { anomalies: ['truncated_stream writer/writer/-'] },
  cutAtOnce: { anomalies: ['truncated_stream writer/writer/-', 'null_result writer/writer/-'] },
};
/** What the channel leaves out, and only the module hook can tell. */
const HOOKED = {
  abortWithReason: writerEnds('cancelled'),
  abortUnrecorded: { calls: ['-/boss/writer cancelled'], anomalies: ['masked_rate_limit -/boss/writer'] },
  awaitedStream: writerEnds('error'),
  unreadStream: ABANDONED,

  object: RETRIED,
  unnamedObject: BARE_RETRY,
  refusedObject: { calls: ['writer/writer/- rate_limited x2'], ...writerEnds('error') },
  streamedObject: RETRIED,
  leftObject: { calls: ['writer/writer/- cancelled'], ...writerEnds('cancelled') },
  unreadObject: ABANDONED,
  failedObject: CASES.failedStream,
  awaitedObject: writerEnds('error'),
  invalidObject: {},
};
const STUCK = { stuck: { anomalies: ['stuck_pipeline writer/-/-'] } };

test('names agents and their faults, raises nothing when healthy, and changes nothing', () =>
  expectUnchanged(APP, { ...CASES, ...HOOKED }));

test('does the same in CommonJS, and finds a pipeline that can never finish', () =>
  expectCases(APP, { ...CASES, ...STUCK }, { as: 'commonjs' }));

test('does the same in a bundle, but for the id of a ToolLoopAgent', () =>
  expectCases(APP, { ...CASES, ...STUCK, agentClass: helperNamed('generateText') }, { as: 'bundled' }));

test('names the limit behind a timeout', () =>
  expectCases(APP, {
    timeout: { calls: ['writer/writer/- timeout'], anomalies: ['masked_rate_limit writer/writer/-'] },
    signalTimeout: { calls: ['writer/writer/- timeout'], anomalies: ['masked_rate_limit writer/writer/-'] },
  }));

test('names a run that nobody awaits', () => expectOrphan(APP, ['orphaned_promise writer/writer/-']));

test('ends a run whose reader has left while the process lives on, and does not call it stuck', async () => {
  const { cases } = await runCases(APP, ['leftForLong'], { env: { RATEWATCH_STUCK_MS: '1000' } });
  expect(cases.leftForLong).toMatchObject({ ...writerEnds('cancelled'), anomalies: [] });
});
