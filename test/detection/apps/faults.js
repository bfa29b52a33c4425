// The faults of the matrix: what the provider does, what the app does, and the anomalies that are due.
import { CLIENTS } from '#support/clients.js';

const limited = { rateLimit: 'tokens' };
const longWait = { rateLimit: 'tokens', retryAfterMs: 3000 };
const never = { stall: true, chunks: 5, after: 2 };
const timeout = () => new DOMException('The operation timed out', 'TimeoutError');

const retrying = (client) => client.retries;
const streamed = (client, stream) => stream;

async function readThen(client, question, act) {
  for await (const _ of await client.stream(question)) if (act() === 'break') break;
}

function abortedInStream(reason) {
  return (client, question) => {
    const controller = new AbortController();
    return readThen(client, { ...question, signal: controller.signal }, () => controller.abort(reason()));
  };
}

function abortedAfterLimit(reason) {
  return (client, question, { secondRequestArrived }) => {
    const controller = new AbortController();
    secondRequestArrived().then(() => controller.abort(reason()));
    return client.ask({ ...question, signal: controller.signal });
  };
}

export const FAULTS = {
  healthy: { replies: [{}], outcome: 'ok' },
  'a tool call': { replies: [{ toolCall: { name: 'look', arguments: { at: 'this' } } }], outcome: 'ok' },
  'no usage': { replies: [{ usage: false }], outcome: 'ok', when: (client) => client.provider === 'openai' },
  'two 429s, then an answer': {
    replies: [limited, limited, {}],
    when: retrying,
    outcome: 'ok',
    raises: ['retry_absorbed'],
  },
  'overload, then an answer': {
    replies: [{ overload: true }, {}],
    when: (client) => client.retries && client.provider !== 'groq',
    outcome: 'ok',
    raises: ['retry_absorbed'],
  },
  'a 500, then an answer': { replies: [{ status: 500 }, {}], when: retrying, outcome: 'ok' },
  'a 429 thrown as such': { replies: [limited], outcome: 'rate_limited' },
  'a 400': { replies: [{ status: 400 }], outcome: 'error' },
  'a connection reset': { replies: [{ reset: true }], outcome: 'connection_error' },
  'spent quota': {
    replies: [{ quota: 'spend' }],
    when: (client) => !['mistral', 'vertex', 'azure'].includes(client.provider),
    outcome: 'quota_exhausted',
    raises: ['quota_exhausted'],
  },
  'a prompt past the context': {
    replies: [{ tooLarge: 'context' }],
    outcome: 'too_large',
    raises: ['oversized_prompt'],
  },
  'an empty answer': { replies: [{ empty: true }], outcome: 'empty', raises: ['empty_response'] },
  'the output limit': { replies: [{ outputLimit: true }], outcome: 'output_limit', raises: ['output_limit'] },
  'an output limit of 1': { replies: [{ outputLimit: true }], question: { maxTokens: 1 }, outcome: 'output_limit' },
  'an error in a 200': { replies: [{ status: 400, in200: true }], outcome: 'error', raises: ['error_in_200'] },
  'HTML in a 200': {
    replies: [{ raw: { status: 200, headers: { 'content-type': 'text/html' }, body: '<html>Sign in</html>' } }],
    outcome: 'error',
    raises: ['error_in_200'],
  },
  'a stream that closes early': {
    replies: [{ cut: 'clean' }],
    when: streamed,
    outcome: 'truncated',
    raises: ['truncated_stream'],
  },
  'a stream cut inside a frame': {
    replies: [{ cut: 'mid_frame' }],
    when: streamed,
    outcome: 'truncated',
    raises: ['truncated_stream'],
  },
  'a stream whose socket breaks': {
    replies: [{ cut: 'socket', chunkDelayMs: 20 }],
    when: streamed,
    outcome: 'truncated',
    raises: ['truncated_stream'],
  },
  break: {
    replies: [never],
    when: streamed,
    outcome: 'cancelled',
    act: (client, question) => readThen(client, question, () => 'break'),
  },
  'an abort in a stream': {
    replies: [never],
    when: streamed,
    outcome: 'cancelled',
    act: abortedInStream(() => undefined),
  },
  'a timeout signal in a stream': {
    replies: [never],
    // node-fetch keeps a signal's reason to itself, so its timeout cannot be told from an abort.
    when: (client, stream) => stream && client.name !== 'node-fetch',
    outcome: 'truncated',
    raises: ['truncated_stream'],
    act: abortedInStream(timeout),
  },
  'a 429, then a timeout signal': {
    replies: [limited, { hang: true }],
    when: retrying,
    outcome: 'timeout',
    raises: ['masked_rate_limit'],
    act: abortedAfterLimit(timeout),
  },
  'a 429, then an abort': {
    replies: [limited, { hang: true }],
    when: retrying,
    outcome: 'cancelled',
    raises: ['masked_rate_limit (warning)'],
    act: abortedAfterLimit(() => undefined),
  },
  'a 429, then resets': {
    replies: [limited, { reset: true }],
    when: retrying,
    outcome: 'connection_error',
    raises: ['masked_rate_limit'],
  },
  'a timeout signal while told to wait': {
    replies: [longWait],
    when: (client) => ['openai', 'azure', 'anthropic', 'groq'].includes(client.provider) && client.retries,
    outcome: 'timeout',
    raises: ['masked_rate_limit'],
    act(client, question, { attemptRecorded }) {
      const controller = new AbortController();
      attemptRecorded().then(() => controller.abort(timeout()));
      return client.ask({ ...question, signal: controller.signal });
    },
  },
};

/** Every fault that fits a client, plain and streamed. `id` is the prompt, and the name of the step. */
export function casesFor(clientName) {
  const client = { ...CLIENTS[clientName], name: clientName };
  return Object.entries(FAULTS).flatMap(([name, fault]) =>
    [false, true]
      .filter((stream) => fault.when?.(client, stream) ?? true)
      .map((stream) => ({ ...fault, stream, id: `<${name}, ${stream ? 'streamed' : 'plain'}>` })),
  );
}
