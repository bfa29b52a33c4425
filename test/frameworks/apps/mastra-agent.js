// An app of agents alone, which never imports Mastra's workflows.
import { createOpenAI } from '@ai-sdk/openai';
import { Agent } from '@mastra/core/agent';
import { endpoint, main } from './main.js';

main({
  async retried(m) {
    const model = createOpenAI(endpoint).chat(m);
    return (await new Agent({ id: 'writer', instructions: 'LIMITED', model, maxRetries: 1 }).generate('start')).text;
  },
});
