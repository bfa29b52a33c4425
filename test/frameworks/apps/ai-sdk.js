import { createOpenAI } from '@ai-sdk/openai';
import { embed, generateText, stepCountIs, streamText, tool, ToolLoopAgent } from 'ai';
import { agent, pipeline } from 'ratewatch';
import { z } from 'zod';
import { abortOnRequest, endpoint, main, never, read, sleep } from './main.js';

const call = (functionId, model, prompt, { fetch, ...rest } = {}) => ({
  model: createOpenAI({ ...endpoint, fetch }).chat(model),
  prompt,
  maxRetries: 1,
  stopWhen: stepCountIs(3),
  telemetry: { functionId },
  ...rest,
});
const ask = async (...args) => (await generateText(call(...args))).text;
const stream = (...args) => streamText({ ...call(...args), onError() {} });
const toolOf = (execute, options) => tool({ inputSchema: z.object({ input: z.string() }), execute, ...options });
const team = (m, prompt) => ({
  research: toolOf(() => ask('researcher', m, prompt)),
  criticise: toolOf(() => ask('critic', m, 'judge')),
});

main({
  three: (m) => ask('planner', m, 'use:research,criticise', { tools: team(m, 'LIMITED') }),
  threeStreamed: (m) => read(stream('planner', m, 'use:research,criticise', { tools: team(m, 'LIMITED') }).textStream),
  async agentClass(m) {
    const { prompt, ...settings } = call(undefined, m, 'use:lookup', {
      tools: { lookup: toolOf(() => ask(undefined, m, 'LIMITED')) },
    });
    return (await new ToolLoopAgent({ id: 'helper', ...settings }).generate({ prompt })).text;
  },
  unnamed: (m) => ask(undefined, m, 'LIMITED'),
  unnamedLoop: (m) => ask(undefined, m, 'use:lookup', { tools: { lookup: toolOf(() => 'found') } }),
  embedding: async (m) =>
    (await embed({ model: createOpenAI(endpoint).embedding(m), value: 'LIMITED' })).embedding.length,
  explicit: (m) => pipeline('mine', () => agent('boss', () => ask('writer', m, 'write'))),
  telemetryOff: (m) => ask('writer', m, 'write', { telemetry: { functionId: 'writer', isEnabled: false } }),
  unrecorded: (m) => ask('writer', m, 'LIMITED', { telemetry: { functionId: 'writer', recordOutputs: false } }),
  approval: (m) =>
    ask('writer', m, 'use:lookup', { tools: { lookup: toolOf(() => 'found', { needsApproval: true }) } }),
  rethrown: (m) => ask('writer', m, 'REFUSED'),
  rethrownStream: (m) => pipeline('mine', async () => stream('writer', m, 'REFUSED').text),
  abort(m) {
    const { signal, fetch } = abortOnRequest();
    return ask('writer', m, 'HANG', { fetch, abortSignal: signal });
  },
  abortStream(m) {
    const { signal, fetch } = abortOnRequest();
    return read(stream('writer', m, 'HANG', { fetch, abortSignal: signal }).textStream);
  },
  slowStream: (m) => read(stream('writer', m, 'write').textStream, { pause: () => sleep(50) }),
  handedOut: (m) => read(pipeline('mine', () => stream('writer', m, 'write')).textStream),
  leftStream: (m) => read(stream('writer', m, 'LONG').textStream, { limit: 2 }),
  leftUnnamed: (m) => read(stream(undefined, m, 'LONG').textStream, { limit: 2 }),
  async leftForLong(m) {
    await read(stream('writer', m, 'LONG').textStream, { limit: 2 });
    await sleep(3000);
    process.exit();
  },

  failedStream: (m) => read(stream('writer', m, 'REFUSED').textStream),
  failedInScope: (m) => agent('boss', async () => (await read(stream('writer', m, 'REFUSED').textStream)).join('')),
  toolFails: (m) => ask('planner', m, 'use:research', { tools: team(m, 'REFUSED') }),
  empty: (m) => ask('writer', m, 'EMPTY'),
  cut: (m) => read(stream('writer', m, 'CUT').textStream),
  cutAtOnce: (m) => read(stream('writer', m, 'CUT AT ONCE').textStream),
  timeout: (m) => ask('writer', m, 'WAIT', { timeout: 2500 }),
  stuck: (m) => read(stream('writer', m, 'use:lookup', { tools: { lookup: toolOf(never) } }).textStream),
  orphan: async (m) => void ask('writer', m, 'REFUSED'),
});
