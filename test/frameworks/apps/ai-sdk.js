import { createOpenAI } from '@ai-sdk/openai';
import { embed, generateObject, generateText, stepCountIs, streamObject, streamText, tool, ToolLoopAgent } from 'ai';
import { agent, pipeline } from 'ratewatch';
import { z } from 'zod';
import { abortOnRequest, endpoint, main, never, read, sleep } from './main.js';

// Its deprecation warnings carry the process id.
globalThis.AI_SDK_LOG_WARNINGS = false;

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
const schema = z.object({ words: z.string() });
const askObject = async (...args) => (await generateObject({ ...call(...args), schema })).object;
const objectStream = (...args) => streamObject({ ...call(...args), schema, onError() {} });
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
  abortWithReason(m) {
    const { signal, fetch } = abortOnRequest(new Error('the user has left'));
    return ask('writer', m, 'HANG', { fetch, abortSignal: signal });
  },
  abortUnrecorded(m) {
    const controller = new AbortController();
    const abortInWait = (...args) => fetch(...args).finally(() => setTimeout(() => controller.abort(), 500));
    const telemetry = { functionId: 'writer', recordInputs: false };
    const options = { fetch: abortInWait, abortSignal: controller.signal, telemetry };
    return agent('boss', () => ask('writer', m, 'WAIT', options).catch(() => null));
  },
  awaitedStream: async (m) => stream('writer', m, 'REFUSED').text,
  unreadStream: async (m) => void stream('writer', m, 'LONG'),
  cancelledResponse: (m) =>
    read(stream('writer', m, 'LONG').toUIMessageStreamResponse().body, { limit: 6 }).then(() => 'left'),
  slowStream: (m) => read(stream('writer', m, 'write').textStream, { pause: () => sleep(50) }),
  handedOut: (m) => read(pipeline('mine', () => stream('writer', m, 'write')).textStream),
  leftStream: (m) => read(stream('writer', m, 'LONG').textStream, { limit: 2 }),
  leftUnnamed: (m) => read(stream(undefined, m, 'LONG').textStream, { limit: 2 }),
  async leftForLong(m) {
    await read(stream('writer', m, 'LONG').textStream, { limit: 2 });
    await sleep(3000);
    process.exit();
  },

  object: (m) => askObject('writer', m, 'LIMITED OBJECT'),
  unnamedObject: (m) => askObject(undefined, m, 'LIMITED OBJECT'),
  refusedObject: (m) => askObject('writer', m, 'REFUSED'),
  streamedObject: (m) => read(objectStream('writer', m, 'LIMITED OBJECT').partialObjectStream),
  leftObject: (m) => read(objectStream('writer', m, 'LONG OBJECT').partialObjectStream, { limit: 2 }),
  unreadObject: async (m) => void objectStream('writer', m, 'LONG OBJECT'),
  failedObject: (m) => read(objectStream('writer', m, 'REFUSED').partialObjectStream),
  awaitedObject: async (m) => objectStream('writer', m, 'REFUSED').object,
  invalidObject: async (m) => objectStream('writer', m, 'OBJECT', { maxRetries: -1 }),

  failedStream: (m) => read(stream('writer', m, 'REFUSED').textStream),
  failedInScope: (m) => agent('boss', async () => (await read(stream('writer', m, 'REFUSED').textStream)).join('')),
  toolFails: (m) => ask('planner', m, 'use:research', { tools: team(m, 'REFUSED') }),
  empty: (m) => ask('writer', m, 'EMPTY'),
  cut: (m) => read(stream('writer', m, 'CUT').textStream),
  cutAtOnce: (m) => read(stream('writer', m, 'CUT AT ONCE').textStream),
  timeout: (m) => ask('writer', m, 'WAIT', { timeout: 2500 }),
  signalTimeout: (m) => ask('writer', m, 'WAIT', { abortSignal: AbortSignal.timeout(2500) }),
  stuck: (m) => read(stream('writer', m, 'use:lookup', { tools: { lookup: toolOf(never) } }).textStream),
  orphan: async (m) => void ask('writer', m, 'REFUSED'),
});
