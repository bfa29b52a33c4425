import { expect, onTestFinished, test } from 'vitest';
import { startSink } from '#support/otlp-sink.js';
import { expectCases, expectOrphan, expectUnchanged, ok, runCases } from './support.js';

const APP = 'openai-agents';
const writerEnds = (result) => ({ scopes: [`agent writer ${result}`, `pipeline flow ${result}`] });
const RETRIED = { calls: ['flow/writer/- ok x2'], anomalies: ['retry_absorbed flow/writer/-'] };
const THREE = {
  calls: [...ok('flow/planner/-', 'flow/critic/-', 'flow/planner/-'), 'flow/researcher/- ok x2'],
  scopes: ok('pipeline flow', 'agent planner', 'step researcher', 'agent researcher', 'step critic', 'agent critic'),
  anomalies: ['retry_absorbed flow/researcher/-'],
};

const NAMING = {
  three: THREE,
  tracingOff: THREE,
  handoff: {
    calls: ['flow/triage/- ok', 'flow/writer/- ok x2'],
    scopes: ok('pipeline flow', 'agent triage', 'agent writer'),
    anomalies: RETRIED.anomalies,
  },
  streamedHandoff: { calls: ok('flow/triage/-', 'flow/writer/-') },
  explicit: { calls: ok('mine/boss/writer') },
  runnerRetries: RETRIED,
  streamedRetries: RETRIED,
};

const HEALTHY = {
  approval: { scopes: ok('pipeline flow', 'agent writer', 'pipeline writer', 'agent writer', 'step lookup') },
  rethrown: writerEnds('error'),
  rethrownByTool: { scopes: ['agent researcher error', 'step lookup error', ...writerEnds('error').scopes] },
  failedStream: writerEnds('error'),
  abort: writerEnds('cancelled'),
  slowStream: writerEnds('ok'),
  handedOut: { scopes: ok('pipeline mine', 'agent writer') },
  leftStream: writerEnds('cancelled'),
};

const FAULTS = {
  toolFails: { anomalies: ['swallowed_error flow/planner/researcher'] },
  swallowed: { anomalies: ['swallowed_error mine/writer/-'] },
  empty: { anomalies: ['empty_response flow/writer/-', 'null_result flow/writer/-'] },
  cut: { anomalies: ['truncated_stream flow/writer/-'] },
};

test('names agents and their faults, raises nothing when healthy, and changes nothing', () =>
  expectUnchanged(APP, { ...NAMING, ...HEALTHY, ...FAULTS }));

test('does the same in CommonJS with all tracing off, and finds a pipeline that can never finish', () =>
  expectCases(
    APP,
    { ...NAMING, ...FAULTS, stuck: { anomalies: ['stuck_pipeline flow/-/-'] } },
    { as: 'commonjs', env: { OPENAI_AGENTS_DISABLE_TRACING: '1' } },
  ));

test('names a run that nobody awaits', () => expectOrphan(APP, ['orphaned_promise flow/writer/-']));

test('labels calls in a bundle, and leaves the judging to explicit scopes', () =>
  expectCases(
    APP,
    {
      three: {
        calls: [...ok('-/planner/-', '-/critic/-', '-/planner/-'), '-/researcher/- ok x2?'],
        anomalies: ['retry_absorbed -/researcher/-'],
      },
      streamedHandoff: { calls: ok('-/triage/-', '-/writer/-') },
      explicit: NAMING.explicit,
      swallowed: FAULTS.swallowed,
      cut: { anomalies: ['truncated_stream -/writer/-'] },
    },
    { as: 'bundled' },
  ));

test('nests spans under their tool, in an app that shares our OpenTelemetry', async () => {
  const sink = await startSink();
  onTestFinished(() => sink.close());
  await runCases(APP, ['ownSpan'], { preload: 'ratewatch/register-sdk', env: sink.env });
  expect(sink.spansNamed('own work').map((span) => sink.parentOf(span).name)).toEqual([
    expect.stringContaining('lookup'),
  ]);
});
