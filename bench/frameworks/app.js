// Runs one framework's small job many times against a server elsewhere, and prints its own CPU time for each run.
import { z } from 'zod';

const [framework, baseURL, runs] = process.argv.slice(2);
const endpoint = { baseURL, apiKey: 'test' };
const model = 'gpt-5';

/** Each job is two agents in a row, with one model call each. */
const JOBS = {
  async LangGraph() {
    const { MessagesAnnotation, StateGraph } = await import('@langchain/langgraph');
    const { ChatOpenAI } = await import('@langchain/openai');
    const chat = new ChatOpenAI({ model, apiKey: 'test', configuration: endpoint });
    const node = async () => ({ messages: [await chat.invoke('hello')] });
    const graph = new StateGraph(MessagesAnnotation)
      .addSequence({ a: node, b: node })
      .addEdge('__start__', 'a')
      .compile();
    return () => graph.invoke({ messages: ['hello'] });
  },
  async 'OpenAI Agents'() {
    const { Agent, OpenAIResponsesModel, run, setTraceProcessors } = await import('@openai/agents');
    const { OpenAI } = await import('openai');
    setTraceProcessors([]);
    const agent = new Agent({ name: 'a', model: new OpenAIResponsesModel(new OpenAI(endpoint), model) });
    return twice(() => run(agent, 'hello'));
  },
  async 'AI SDK'() {
    const { generateText } = await import('ai');
    const chat = await aiModel();
    return twice(() => generateText({ model: chat, prompt: 'hello', telemetry: { functionId: 'a' } }));
  },
  async Mastra() {
    const { Agent } = await import('@mastra/core/agent');
    const { createStep, createWorkflow } = await import('@mastra/core/workflows');
    const any = { inputSchema: z.any(), outputSchema: z.any() };
    const agent = new Agent({ id: 'a', name: 'a', instructions: 'hello', model: await aiModel() });
    const step = (id) => createStep({ id, ...any, execute: async () => (await agent.generate('hello')).text });
    const workflow = createWorkflow({ id: 'flow', ...any })
      .then(step('a'))
      .then(step('b'))
      .commit();
    return async () => (await workflow.createRun()).start({ inputData: {} });
  },
};

const twice = (work) => () => work().then(work);
const aiModel = async () => (await import('@ai-sdk/openai')).createOpenAI(endpoint).chat(model);

const job = await JOBS[framework]();
const repeat = async () => {
  for (let run = 0; run < Number(runs); run++) await job();
};
await repeat();
const before = process.cpuUsage();
await repeat();
const { user, system } = process.cpuUsage(before);
console.log((user + system) / Number(runs));
