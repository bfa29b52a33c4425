import { expect, test } from 'vitest';
import { simulatorForTest } from '../support/simulator.js';
import { runProtected } from './protected-app.js';

// Each framework is told to retry at every level that it has, and none sends traces of its own.
const APP = `
  const endpoint = { baseURL: urls.openai, apiKey: 'test' };
  const { ChatOpenAI } = await import('@langchain/openai');
  const { MessagesAnnotation, StateGraph } = await import('@langchain/langgraph');
  const { createOpenAI } = await import('@ai-sdk/openai');
  const { generateText } = await import('ai');
  const agents = await import('@openai/agents');
  const { OpenAI } = await import('openai');
  const { Agent } = await import('@mastra/core/agent');
  agents.setTraceProcessors([]);
  const frameworks = {
    langgraph(model) {
      const chat = new ChatOpenAI({ model, apiKey: 'test', configuration: endpoint, maxRetries: 6 });
      const node = async () => ({ messages: [await chat.invoke('Hello')] });
      const retryPolicy = { maxAttempts: 2, initialInterval: 1, jitter: false, logWarning: false };
      return new StateGraph(MessagesAnnotation).addNode('writer', node, { retryPolicy }).addEdge('__start__', 'writer').compile().invoke({ messages: [] });
    },
    ai: (model) => generateText({ model: createOpenAI(endpoint).chat(model), prompt: 'Hello', maxRetries: 6, telemetry: { functionId: 'writer' } }),
    agents: (model) => agents.run(new agents.Agent({ name: 'writer', model: new agents.OpenAIResponsesModel(new OpenAI(endpoint), model) }), 'Hello'),
    mastra: (model) => new Agent({ id: 'writer', name: 'writer', instructions: 'Write', model: createOpenAI(endpoint).chat(model), maxRetries: 1 }).generate('Hello'),
  };
  const outcomes = {};
  for (const [name, ask] of Object.entries(frameworks)) {
    await ask('recovers.' + name);
    outcomes[name] = (await outcomeOf(() => ask('hopeless.' + name))).ours;
  }
  return outcomes;`;

test("a framework's retries never multiply ours, and its agents take their settings by name", async () => {
  const names = ['langgraph', 'ai', 'agents', 'mastra'];
  const simulator = await simulatorForTest();
  const limited = { rateLimit: 'requests', retryAfterMs: 5 };
  for (const name of names) simulator.script({ model: `recovers.${name}` }, { ...limited, times: 3 });
  simulator.script({ model: 'hopeless.*' }, { ...limited, times: Infinity });
  const run = await runProtected(simulator, { agents: { writer: { priority: 'high' } } }, APP);
  for (const name of names) {
    expect(run.result[name], name).toMatchObject({ reason: 'retries_spent', agent: 'writer' });
    expect(simulator.totals(`recovers.${name}`).statuses, name).toEqual({ 200: 1, 429: 3 });
    // A node that is run again is a new call, which gets its first attempt and finds the run's retries spent.
    expect(simulator.totals(`hopeless.${name}`).requests, name).toBe(name === 'langgraph' ? 5 : 4);
  }
  expect(new Set(run.actions('admitted').map(({ priority }) => priority))).toEqual(new Set(['high']));
});
