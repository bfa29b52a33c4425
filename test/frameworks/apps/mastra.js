import { createOpenAI } from '@ai-sdk/openai';
import { Agent } from '@mastra/core/agent';
import { noopLogger } from '@mastra/core/logger';
import { Mastra } from '@mastra/core/mastra';
import { InMemoryStore } from '@mastra/core/storage';
import { createTool } from '@mastra/core/tools';
import { createStep, createWorkflow } from '@mastra/core/workflows';
import { agent, pipeline } from 'ratewatch';
import { z } from 'zod';
import { abortOnRequest, endpoint, main, never, read, sleep } from './main.js';

const ANY = { inputSchema: z.any(), outputSchema: z.any() };
const host = (parts) => new Mastra({ logger: noopLogger, storage: new InMemoryStore(), ...parts });

function make(name, model, instructions, { fetch, ...rest } = {}) {
  const chat = createOpenAI({ ...endpoint, fetch }).chat(model);
  const it = new Agent({ id: name, name, instructions, model: chat, maxRetries: 1, ...rest });
  return host({ agents: { it } }).getAgent('it');
}

const ask = async (it, options) => (await it.generate('start', options)).text;
const textOf = async (it, options) => (await it.stream('start', options)).textStream;
const stepOf = (id, execute, options) => createStep({ id, ...ANY, execute, ...options });
const flowOf = (id, ...steps) =>
  createWorkflow({ id, ...ANY })
    .parallel(steps)
    .commit();
const runOf = (...steps) =>
  host({ workflows: { flow: flowOf('flow', ...steps) } })
    .getWorkflow('flow')
    .createRun();
const run = async (...steps) => {
  const { status, result } = await (await runOf(...steps)).start({ inputData: {} });
  return { status, result };
};
const withTool = (m, execute, options) => {
  const lookup = createTool({
    id: 'lookup',
    description: 'it',
    inputSchema: z.object({ input: z.string() }),
    execute,
    ...options,
  });
  return make('planner', m, 'use:lookup', { tools: { lookup } });
};

main({
  three: (m) =>
    run(
      stepOf('plan', () => ask(withTool(m, () => ask(make('researcher', m, 'LIMITED'))))),
      flowOf(
        'review',
        stepOf('judge', () => ask(make('critic', m, 'judge'))),
      ),
    ),
  unhosted: (m) => ask(new Agent({ id: 'writer', instructions: 'write', model: createOpenAI(endpoint).chat(m) })),
  streamedTool: (m) => read(textOf(withTool(m, () => ask(make('researcher', m, 'LIMITED'))))),
  explicit: (m) => pipeline('mine', () => agent('boss', () => ask(make('writer', m, 'write')))),
  stepRetries(m) {
    const write = async ({ retryCount }) => {
      if (retryCount === 0) throw new Error('not yet');
      return ask(make('writer', m, 'write'));
    };
    return run(stepOf('write', write, { retries: 1 }));
  },
  failedWorkflow: (m) => run(stepOf('write', () => ask(make('writer', m, 'REFUSED')))),
  async suspend(m) {
    const review = async ({ resumeData, suspend }) => {
      await ask(make('writer', m, 'write'));
      return resumeData ?? suspend({});
    };
    const running = await runOf(stepOf('review', review));
    const { status } = await running.start({ inputData: {} });
    await sleep(300);
    return [status, (await running.resume({ step: 'review', resumeData: 'yes' })).result];
  },
  async approval(m) {
    const planner = withTool(m, () => 'found', { requireApproval: true });
    const { runId, finishReason, suspendPayload } = await planner.generate('start');
    return [
      finishReason,
      (await planner.approveToolCallGenerate({ runId, toolCallId: suspendPayload.toolCallId })).text,
    ];
  },
  async streamedWorkflow(m) {
    const running = await runOf(stepOf('write', () => ask(make('writer', m, 'write'))));
    return (await read(running.stream({ inputData: {} }).fullStream)).map((chunk) => chunk.type);
  },
  async sleeps(m) {
    const write = stepOf('write', () => ask(make('writer', m, 'write')));
    const flow = createWorkflow({ id: 'flow', ...ANY })
      .then(write)
      .sleep(4500)
      .commit();
    return (await (await flow.createRun()).start({ inputData: {} })).status;
  },
  rethrown: (m) => ask(make('writer', m, 'REFUSED')),
  abort(m) {
    const { signal, fetch } = abortOnRequest();
    return ask(make('writer', m, 'HANG', { fetch }), { abortSignal: signal });
  },
  slowStream: (m) => read(textOf(make('writer', m, 'write')), { pause: () => sleep(50) }),
  handedOut: (m) => read(pipeline('mine', () => textOf(make('writer', m, 'write')))),
  leftStream: (m) => read(textOf(make('writer', m, 'LONG')), { limit: 2 }),
  unreadStream: async (m) => void (await make('writer', m, 'LONG').stream('start')),
  awaitedStream: async (m) => (await make('writer', m, 'REFUSED').stream('start')).text,
  awaitedOutput: async (m) => (await make('writer', m, 'REFUSED').stream('start')).getFullOutput(),

  swallowed: (m) => run(stepOf('write', () => ask(make('writer', m, 'REFUSED')).catch(() => 'sorry'))),
  failedStream: (m) => read(textOf(make('writer', m, 'REFUSED'))),
  toolFails: (m) => ask(withTool(m, () => ask(make('researcher', m, 'REFUSED')))),
  empty: (m) => ask(make('writer', m, 'EMPTY')),
  cut: (m) => read(textOf(make('writer', m, 'CUT'), { maxSteps: 1 })),
  stuck: (m) => run(stepOf('write', () => ask(make('writer', m, 'write')).then(never))),
  orphan: async (m) => void ask(make('writer', m, 'REFUSED')),
});
