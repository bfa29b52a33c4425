import { expect, onTestFinished, test } from 'vitest';
import { startSink } from '#support/otlp-sink.js';
import { expectCases, expectOrphan, expectUnchanged, ok, runCases } from './support.js';

const APP = 'langgraph';
const ONE_NODE = { calls: ['flow/a/- ok'], scopes: ok('agent a', 'pipeline flow') };
const CANCELLED = { calls: ['flow/a/- cancelled'], scopes: ['agent a cancelled', 'pipeline flow cancelled'] };

const NAMING = {
  three: {
    calls: ['flow/planner/- ok', 'flow/critic/- ok', 'flow/researcher/- ok x2'],
    scopes: ok('pipeline flow', 'agent planner', 'agent team', 'agent researcher', 'agent critic'),
    anomalies: ['retry_absorbed flow/researcher/-'],
  },
  queue: { calls: ['flow/a/- ok', 'flow/b/- ok x2', 'flow/c/- ok'], anomalies: ['retry_absorbed flow/b/-'] },
  batchQueue: { calls: ok('-/a/ask', '-/b/ask', '-/c/ask') },
  batchOfCalls: { calls: ['-/-/- rate_limited', '-/-/- ok'] },
  explicit: { calls: ok('mine/inner/-', 'mine/b/part') },
  explicitAgent: { calls: ok('mine/boss/a') },
  chains: { calls: ok('describe/titler/-', 'describe/tagger/-') },
  unnamedChain: { calls: ['-/-/- ok x2'], scopes: [], anomalies: ['retry_absorbed -/-/-'] },
  functional: { calls: ok('entry/asker/-', 'entry/asker/-') },
  toolLoop: {
    calls: ok('helper/helper/agent', 'helper/helper/lookup', 'helper/helper/agent'),
    scopes: ok('pipeline helper', 'agent helper', 'step agent', 'step tools', 'step lookup', 'step agent'),
  },
  createAgent: {
    calls: ok('helper/helper/model_request', 'helper/helper/lookup', 'helper/helper/model_request'),
    scopes: ok(
      'pipeline helper',
      'agent helper',
      'step model_request',
      'step tools',
      'step lookup',
      'step model_request',
    ),
  },
  fanOut: { calls: ok('LangGraph/worker/-', 'LangGraph/worker/-') },
  toolLoopInNode: {
    scopes: ok('pipeline flow', 'agent worker', 'step agent', 'step tools', 'step lookup', 'step agent'),
  },
};

const HEALTHY = {
  emptyUpdate: { scopes: ['agent a null', 'pipeline flow ok'] },
  fallbacks: { calls: ['flow/a/- rate_limited', 'flow/a/- ok'] },
  retryPolicy: { scopes: ['agent a error', 'agent a ok', 'pipeline flow ok'] },
  rethrown: { scopes: ['agent a error', 'pipeline flow error'] },
  interrupt: { scopes: [1, 2].flatMap(() => ok('pipeline flow', 'agent outer', 'agent review')) },
  parentCommand: { scopes: ok('pipeline LangGraph', 'agent triage', 'agent route', 'agent writer') },
  abort: CANCELLED,
  slowStream: ONE_NODE,
  events: ONE_NODE,
  debugStream: { calls: ok('flow/a/-') },
  handedOut: { calls: ok('mine/a/-') },
  leftStream: CANCELLED,
  chainStream: { calls: ok('teller/teller/-'), scopes: ok('pipeline teller', 'agent teller') },
  leftChainStream: { scopes: ['agent teller cancelled', 'pipeline teller cancelled'] },
};

const FAULTS = {
  swallowed: { calls: ['flow/a/- rate_limited x2'], anomalies: ['swallowed_error flow/a/-'] },
  nothing: { anomalies: ['swallowed_error flow/a/-', 'null_result flow/a/-'] },
  emptyMessage: { anomalies: ['empty_response flow/a/-', 'null_result flow/a/-'] },
  emptyChain: { anomalies: ['empty_response titler/titler/-', 'null_result titler/titler/-'] },
  cut: { anomalies: ['truncated_stream flow/a/-'] },
  emptyAgent: { anomalies: ['empty_response helper/helper/model_request', 'null_result helper/helper/-'] },
  errorHandler: { anomalies: ['swallowed_error flow/a/-'] },
  toolFails: { anomalies: ['swallowed_error helper/helper/tools'] },
};

test('names agents and their faults, raises nothing when healthy, and changes nothing', () =>
  expectUnchanged(APP, { ...NAMING, ...HEALTHY, ...FAULTS }));

test('does the same in CommonJS, and finds a pipeline that can never finish', () =>
  expectCases(APP, { ...NAMING, ...FAULTS, stuck: { anomalies: ['stuck_pipeline flow/-/-'] } }, { as: 'commonjs' }));

test('names the limit behind a timeout, which is no orphan', () =>
  expectCases(APP, { timeout: { calls: ['flow/a/- timeout'], anomalies: ['masked_rate_limit flow/a/-'] } }));

test('a call that an aborted run leaves behind at exit is no orphan', () =>
  expectCases(APP, { abortAndExit: { calls: ['flow/a/- interrupted'] } }));

test('names a run that nobody awaits', () => expectOrphan(APP, ['orphaned_promise flow/a/-']));

test('labels calls in a bundle, and leaves the judging to explicit scopes', () =>
  expectCases(
    APP,
    {
      three: {
        calls: ['-/critic/- ok', '-/planner/- ok', '-/researcher/- ok x2?'],
        scopes: [],
        anomalies: ['retry_absorbed -/researcher/-'],
      },
      toolLoopInNode: { calls: ok('-/worker/-', '-/worker/-', '-/worker/-') },
      explicit: { calls: ok('mine/inner/-', 'mine/b/part') },
      explicitAgent: { calls: ok('mine/boss/a') },
      swallowedInScope: { anomalies: ['swallowed_error mine/a/-'] },
      // A model's own `stream` clears LangChain's context.
      cut: { anomalies: ['truncated_stream -/-/-'] },
    },
    { as: 'bundled' },
  ));

test('nests spans under their node, in an app that shares our OpenTelemetry', async () => {
  const sink = await startSink();
  onTestFinished(() => sink.close());
  await runCases(APP, ['queue', 'ownSpan'], { preload: 'ratewatch/register-sdk', env: sink.env });
  const agentsAbove = (name) => sink.spansNamed(name).map((span) => sink.parentOf(span).name);
  expect(agentsAbove('chat queue').sort()).toEqual(['invoke_agent a', 'invoke_agent b', 'invoke_agent c']);
  expect(agentsAbove('own work')).toEqual(['invoke_agent a']);
});
