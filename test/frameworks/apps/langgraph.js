import { StringOutputParser } from '@langchain/core/output_parsers';
import { RunnableLambda, RunnableMap } from '@langchain/core/runnables';
import { tool } from '@langchain/core/tools';
import {
  Command,
  entrypoint,
  interrupt,
  MemorySaver,
  MessagesAnnotation,
  Send,
  StateGraph,
  task,
} from '@langchain/langgraph';
import { createReactAgent } from '@langchain/langgraph/prebuilt';
import { ChatOpenAI } from '@langchain/openai';
import { trace } from '@opentelemetry/api';
import { createAgent } from 'langchain';
import OpenAI from 'openai';
import { agent, pipeline, step } from 'ratewatch';
import { z } from 'zod';
import { abortOnRequest, endpoint, main, never, read, sleep } from './main.js';

const chat = (model, { fetch, ...options } = {}) =>
  new ChatOpenAI({ model, apiKey: 'test', maxRetries: 1, configuration: { ...endpoint, fetch }, ...options });
const once = (model) => chat(model, { maxRetries: 0 });
const asks = (model, prompt) => async () => ({ messages: [await model.invoke(prompt)] });
const START = { messages: ['start'] };
const texts = ({ messages }) => messages.map((message) => message.text).sort();
const run = async (compiled, config) => texts(await compiled.invoke(START, config));
const named = (model, runName) => model.pipe(new StringOutputParser()).withConfig({ runName });

/** A graph whose nodes run in parallel. */
function graph(nodes, compileOptions, nodeOptions) {
  const builder = new StateGraph(MessagesAnnotation);
  for (const [name, node] of Object.entries(nodes)) builder.addNode(name, node, nodeOptions).addEdge('__start__', name);
  return builder.compile({ name: 'flow', ...compileOptions });
}

const lookup = (model, toolPrompt) =>
  tool(async () => (await once(model).invoke(toolPrompt)).text, {
    name: 'lookup',
    schema: z.object({ input: z.string() }),
  });
const toolLoop = (model, toolPrompt, name) =>
  createReactAgent({ llm: chat(model), tools: [lookup(model, toolPrompt)], name, prompt: 'use:lookup' });
const helper = (model, systemPrompt) =>
  createAgent({ model: chat(model), tools: [lookup(model, 'look')], name: 'helper', systemPrompt });

main({
  three: (m) =>
    run(
      graph({
        planner: asks(chat(m), 'plan'),
        team: graph({ researcher: asks(chat(m), 'LIMITED'), critic: asks(chat(m), 'judge') }, { name: 'team' }),
      }),
    ),
  queue(m) {
    const shared = chat(m, { maxConcurrency: 1 });
    return run(graph({ a: asks(shared, 'one'), b: asks(shared, 'LIMITED'), c: asks(shared, 'three') }));
  },
  batchQueue: (m) =>
    RunnableLambda.from((name) => agent(name, () => named(chat(m).withFallbacks([chat(m)]), 'ask').invoke(name))).batch(
      ['a', 'b', 'c'],
      { maxConcurrency: 1 },
    ),
  batchOfCalls(m) {
    const client = new OpenAI({ ...endpoint, maxRetries: 0 });
    const ask = (input) =>
      client.responses.create({ model: m, input }).then(
        () => true,
        () => false,
      );
    return RunnableLambda.from(async () => [await ask('REFUSED'), await ask('other')]).batch([1]);
  },
  explicit: (m) =>
    pipeline('mine', () =>
      run(
        graph({
          a: () => agent('inner', asks(chat(m), 'one')),
          b: () => step('part', asks(chat(m), 'two')),
        }),
      ),
    ),
  explicitAgent: (m) => pipeline('mine', () => agent('boss', () => run(graph({ a: asks(chat(m), 'one') })))),
  chains: (m) =>
    RunnableMap.from({ a: named(chat(m), 'titler'), b: named(chat(m), 'tagger') })
      .withConfig({ runName: 'describe' })
      .invoke('hello'),
  unnamedChain: (m) => chat(m).pipe(new StringOutputParser()).invoke('LIMITED'),
  functional(m) {
    const ask = task('asker', async (prompt) => (await chat(m).invoke(prompt)).text);
    return entrypoint('entry', () => Promise.all([ask('one'), ask('two')])).invoke({});
  },
  toolLoop: (m) => run(toolLoop(m, 'look', 'helper')),
  toolLoopInNode: (m) => run(graph({ worker: () => toolLoop(m, 'look').invoke(START) })),
  createAgent: (m) => run(helper(m, 'use:lookup')),
  fanOut(m) {
    const flow = new StateGraph(MessagesAnnotation)
      .addNode('worker', asks(chat(m), 'work'))
      .addConditionalEdges('__start__', () => [new Send('worker', START), new Send('worker', START)]);
    return run(flow.compile());
  },
  ownSpan: () => run(graph({ a: () => trace.getTracer('app').startSpan('own work').end() })),
  async debugStream(m) {
    const flow = graph({ flow: graph({ a: asks(chat(m), 'one') }) }, { checkpointer: new MemorySaver() });
    const config = { streamMode: 'debug', subgraphs: true, configurable: { thread_id: '1' } };
    const chunks = await read(flow.stream(START, config));
    return chunks.map(([, { type, payload }]) => [type, payload.name, payload.tasks?.map((it) => !!it.state)]);
  },
  emptyUpdate: (m) => run(graph({ a: async () => (await chat(m).invoke('one'), {}) })),
  fallbacks: (m) => run(graph({ a: asks(once(m).withFallbacks([once(`${m}+spare`)]), 'REFUSED') })),
  retryPolicy: (m) =>
    run(graph({ a: asks(once(m), 'LIMITED') }, {}, { retryPolicy: { initialInterval: 1, logWarning: false } })),
  rethrown: (m) => run(graph({ a: asks(once(m), 'REFUSED') })),
  async interrupt(m) {
    const review = async () => (await chat(m).invoke('draft'), { messages: [interrupt('approve?')] });
    const inner = graph({ review }, { name: 'outer' });
    const flow = graph({ outer: inner }, { checkpointer: new MemorySaver() });
    const config = { configurable: { thread_id: '1' } };
    const paused = await flow.invoke(START, config);
    await sleep(300);
    return [paused['__interrupt__'][0].value, texts(await flow.invoke(new Command({ resume: 'yes' }), config))];
  },
  parentCommand(m) {
    const route = async () => (await chat(m).invoke('route'), new Command({ graph: Command.PARENT, goto: 'writer' }));
    const flow = new StateGraph(MessagesAnnotation)
      .addNode('triage', graph({ route }, { name: 'triage' }), { ends: ['writer'] })
      .addNode('writer', asks(chat(m), 'write'))
      .addEdge('__start__', 'triage');
    return run(flow.compile());
  },
  abort(m) {
    const { signal, fetch } = abortOnRequest();
    return run(graph({ a: asks(chat(m, { fetch }), 'HANG') }), { signal });
  },
  async abortAndExit(m) {
    const { signal, fetch } = abortOnRequest();
    const deaf = () => new OpenAI({ ...endpoint, fetch }).responses.create({ model: m, input: 'HANG' });
    await run(graph({ a: deaf }), { signal }).catch(() => sleep(50));
    process.exit();
  },
  async slowStream(m) {
    const stream = graph({ a: asks(chat(m), 'one') }).stream(START, { streamMode: 'messages' });
    return (await read(stream, { pause: () => sleep(50) })).map(([chunk]) => chunk.text);
  },
  handedOut: async (m) =>
    (await read(pipeline('mine', () => graph({ a: asks(chat(m), 'one') }).stream(START, { streamMode: 'messages' }))))
      .length,
  leftStream: async (m) =>
    (await read(graph({ a: asks(chat(m), 'ENDLESS') }).stream(START, { streamMode: 'messages' }), { limit: 2 })).length,
  events: async (m) =>
    (await read(graph({ a: asks(chat(m), 'one') }).streamEvents(START, { version: 'v2' }))).map(
      (it) => it.event + it.name,
    ),
  chainStream: (m) => read(named(chat(m), 'teller').stream('one'), { pause: () => sleep(20) }),
  leftChainStream: (m) => read(named(chat(m), 'teller').stream('LONG'), { limit: 2 }),

  swallowed: (m) => run(graph({ a: () => asks(chat(m), 'REFUSED')().catch(() => ({ messages: ['sorry'] })) })),
  swallowedInScope: (m) =>
    pipeline('mine', () => run(graph({ a: () => asks(once(m), 'REFUSED')().catch(() => ({})) }))),
  nothing: (m) => run(graph({ a: () => asks(once(m), 'REFUSED')().catch(() => ({})), b: asks(chat(m), 'two') })),
  emptyMessage: (m) => run(graph({ a: asks(chat(m), 'EMPTY') })),
  cut: (m) => run(graph({ a: async () => ({ messages: await read(chat(m).stream('CUT')) }) })),
  emptyChain: (m) => named(chat(m), 'titler').invoke('EMPTY'),
  emptyAgent: (m) => run(helper(m, 'EMPTY')),
  errorHandler: (m) =>
    run(graph({ a: asks(once(m), 'REFUSED') }, {}, { errorHandler: () => ({ messages: ['sorry'] }) })),
  toolFails: (m) => run(toolLoop(m, 'REFUSED', 'helper')),
  timeout: (m) => run(graph({ a: asks(chat(m), 'WAIT') }), { signal: AbortSignal.timeout(2500) }),
  stuck: (m) => run(graph({ a: () => chat(m).invoke('one').then(never) })),
  orphan: async (m) => void graph({ a: asks(once(m), 'REFUSED') }).invoke(START),
});
