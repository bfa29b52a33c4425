import {
  Agent,
  OpenAIChatCompletionsModel,
  OpenAIResponsesModel,
  Runner,
  setTraceProcessors,
  tool,
} from '@openai/agents';
import { trace } from '@opentelemetry/api';
import OpenAI from 'openai';
import { agent, pipeline } from 'ratewatch';
import { z } from 'zod';
import { abortOnRequest, endpoint, main, never, read, sleep } from './main.js';

// Tracing stays on, with nowhere to send to.
setTraceProcessors([]);

function make(name, model, instructions, { Model = OpenAIResponsesModel, fetch, maxRetries = 1, ...rest } = {}) {
  const client = new OpenAI({ ...endpoint, fetch, maxRetries });
  return new Agent({ name, instructions, model: new Model(client, model), ...rest });
}

const start = (first, options, config) => new Runner({ workflowName: 'flow', ...config }).run(first, 'start', options);
const run = async (...args) => (await start(...args)).finalOutput;
const textOf = async (first) => (await start(first, { stream: true })).toTextStream();
const asTool = (it) => it.asTool({ toolName: it.name, toolDescription: it.name });
const lookup = (execute, options) =>
  tool({ name: 'lookup', description: 'lookup', parameters: z.object({ input: z.string() }), execute, ...options });
const CHAT = { Model: OpenAIChatCompletionsModel };
const RUNNER_RETRIES = {
  maxRetries: 0,
  modelSettings: { retry: { maxRetries: 2, policy: () => true, backoff: { initialDelayMs: 1 } } },
};

function three(m, config) {
  const tools = [make('researcher', m, 'LIMITED'), make('critic', m, 'judge')].map(asTool);
  return run(make('planner', m, 'use:researcher,critic', { tools }), {}, config);
}

main({
  three: (m) => three(m),
  tracingOff: (m) => three(m, { tracingDisabled: true }),
  handoff: (m) => run(make('triage', m, 'use:transfer_to_writer', { handoffs: [make('writer', m, 'LIMITED')] })),
  streamedHandoff: (m) =>
    read(textOf(make('triage', m, 'use:transfer_to_writer', { handoffs: [make('writer', m, 'write')] }))),
  explicit: (m) => pipeline('mine', () => agent('boss', () => run(make('writer', m, 'write')))),
  ownSpan: (m) =>
    run(make('writer', m, 'use:lookup', { tools: [lookup(() => trace.getTracer('app').startSpan('own work').end())] })),
  runnerRetries: (m) => run(make('writer', m, 'LIMITED', RUNNER_RETRIES)),
  streamedRetries: (m) => read(textOf(make('writer', m, 'LIMITED', { ...RUNNER_RETRIES, ...CHAT }))),
  async approval(m) {
    const writer = make('writer', m, 'use:lookup', { tools: [lookup(() => 'found', { needsApproval: true })] });
    const { state, interruptions } = await start(writer);
    await sleep(300);
    state.approve(interruptions[0]);
    return (await new Runner().run(writer, state)).finalOutput;
  },
  rethrown: (m) => run(make('writer', m, 'REFUSED')),
  rethrownByTool(m) {
    const research = lookup(() => run(make('researcher', m, 'REFUSED')), { errorFunction: null });
    return run(make('writer', m, 'use:lookup', { tools: [research] }));
  },
  failedStream: (m) => read(textOf(make('writer', m, 'REFUSED'))),
  abort(m) {
    const { signal, fetch } = abortOnRequest();
    return run(make('writer', m, 'HANG', { fetch }), { signal });
  },
  slowStream: (m) => read(textOf(make('writer', m, 'write')), { pause: () => sleep(50) }),
  handedOut: (m) => read(pipeline('mine', () => textOf(make('writer', m, 'write')))),
  leftStream: (m) => read(textOf(make('writer', m, 'ENDLESS')), { limit: 2 }),

  toolFails: (m) => run(make('planner', m, 'use:researcher', { tools: [asTool(make('researcher', m, 'REFUSED'))] })),
  swallowed: (m) => pipeline('mine', () => run(make('writer', m, 'REFUSED')).catch(() => 'sorry')),
  empty: (m) =>
    run(make('writer', m, 'EMPTY', CHAT), { maxTurns: 1, errorHandlers: { maxTurns: () => ({ finalOutput: '' }) } }),
  cut: (m) => read(textOf(make('writer', m, 'CUT', CHAT))),
  stuck: (m) => run(make('writer', m, 'use:lookup', { tools: [lookup(never)] })),
  orphan: async (m) => void start(make('writer', m, 'REFUSED')),
});
