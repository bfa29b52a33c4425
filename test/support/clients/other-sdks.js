import { blockText, chatDriver, chatText, claudeBody, given, messagesOf, stainlessOptions, textOf } from './shapes.js';

async function openAnthropic(settings) {
  const { Anthropic } = await settings.load('@anthropic-ai/sdk');
  const sdk = new Anthropic(stainlessOptions(settings));
  const create = (question, stream) =>
    sdk.messages.create({ model: question.model, ...claudeBody(question), stream }, { signal: question.signal });
  return {
    sdk,
    whole: async (question) => blockText((await create(question))?.content),
    pieces: async (question) => textOf(await create(question, true), (event) => event.delta?.text),
  };
}

async function openGroq(settings) {
  const { Groq } = await settings.load('groq-sdk');
  return chatDriver(new Groq(stainlessOptions(settings)));
}

// With an API key, Vertex looks for no other credentials.
const openGoogle =
  (vertexai) =>
  async ({ load, url, apiKey, maxRetries, timeoutMs }) => {
    const { GoogleGenAI } = await load('@google/genai');
    const retryOptions = maxRetries ? { attempts: maxRetries + 1, initialDelay: 0.05 } : undefined;
    const sdk = new GoogleGenAI({
      vertexai,
      apiKey,
      httpOptions: given({ baseUrl: url, timeout: timeoutMs, retryOptions }),
    });
    const parameters = ({ model, prompt, maxTokens, signal }) => ({
      model,
      contents: prompt,
      config: { maxOutputTokens: maxTokens, abortSignal: signal },
    });
    const pick = (response) => blockText(response.candidates?.[0]?.content?.parts?.filter((part) => !part.thought));
    return {
      sdk,
      whole: async (question) => pick(await sdk.models.generateContent(parameters(question))),
      pieces: async (question) => textOf(await sdk.models.generateContentStream(parameters(question)), pick),
    };
  };

/**
 * Mistral clones its `Request`, and Node holds a clone's controller only weakly. After a garbage collection an abort
 * then never arrives, with or without ratewatch, and the test would hang.
 */
function keepAbortControllers() {
  const kept = [];
  globalThis.AbortController = class extends AbortController {
    constructor() {
      super();
      kept.push(this);
    }
  };
}

/** Mistral bounds its retries by time alone, so `maxRetries` allows as long as that many can take. */
async function openMistral({ load, url, apiKey, maxRetries, timeoutMs, fetch }) {
  const { Mistral, HTTPClient } = await load('@mistralai/mistralai');
  const backoff = { initialInterval: 10, maxInterval: 1000, exponent: 1, maxElapsedTime: 2000 * maxRetries };
  const sdk = new Mistral({
    serverURL: url,
    apiKey,
    timeoutMs,
    retryConfig: maxRetries ? { strategy: 'backoff', backoff } : undefined,
    httpClient: fetch && new HTTPClient({ fetcher: fetch }),
  });
  let keeping = false;
  const call = (method, { model, prompt, maxTokens, signal }) => {
    if (signal && !keeping) keepAbortControllers();
    keeping ||= !!signal;
    return sdk.chat[method]({ model, messages: messagesOf(prompt), maxTokens }, given({ signal }));
  };
  return {
    sdk,
    whole: async (question) => chatText(await call('complete', question)),
    pieces: async (question) => textOf(await call('stream', question), (event) => event.data.choices[0]?.delta.content),
  };
}

async function openCohere({ load, url, apiKey, maxRetries, timeoutMs, fetch }) {
  const { CohereClientV2 } = await load('cohere-ai');
  const sdk = new CohereClientV2(
    given({ baseUrl: url, token: apiKey, maxRetries, timeoutInSeconds: timeoutMs && timeoutMs / 1000, fetch }),
  );
  const call = (method, { model, prompt, maxTokens, signal }) =>
    sdk[method]({ model, messages: messagesOf(prompt), maxTokens }, { abortSignal: signal });
  return {
    sdk,
    whole: async (question) => blockText((await call('chat', question)).message?.content),
    pieces: async (question) =>
      textOf(await call('chatStream', question), (event) => event.delta?.message?.content?.text),
  };
}

async function bedrockClient({ load, url, apiKey, maxRetries, timeoutMs }) {
  const aws = await load('@aws-sdk/client-bedrock-runtime');
  // Everything is fixed, so that the SDK never asks a metadata service.
  const sdk = new aws.BedrockRuntimeClient(
    given({
      endpoint: url,
      region: 'us-east-1',
      defaultsMode: 'legacy',
      credentials: { accessKeyId: apiKey, secretAccessKey: 'test-secret' },
      maxAttempts: maxRetries === undefined ? undefined : maxRetries + 1,
      requestHandler: timeoutMs && { requestTimeout: timeoutMs, disableConcurrentStreams: true },
    }),
  );
  return { sdk, send: (command, input, signal) => sdk.send(new aws[command](input), { abortSignal: signal }) };
}

async function openConverse(settings) {
  const { sdk, send } = await bedrockClient(settings);
  const call = (command, { model, prompt, maxTokens, signal }) =>
    send(command, { modelId: model, messages: messagesOf([{ text: prompt }]), inferenceConfig: { maxTokens } }, signal);
  return {
    sdk,
    whole: async (question) => blockText((await call('ConverseCommand', question)).output?.message?.content),
    pieces: async (question) =>
      textOf((await call('ConverseStreamCommand', question)).stream, (event) => event.contentBlockDelta?.delta.text),
  };
}

async function openInvoke(settings) {
  const { sdk, send } = await bedrockClient(settings);
  const parse = (bytes) => JSON.parse(Buffer.from(bytes).toString());
  const call = (command, question) => {
    const body = JSON.stringify({ anthropic_version: 'bedrock-2023-05-31', ...claudeBody(question) });
    return send(command, { modelId: question.model, contentType: 'application/json', body }, question.signal);
  };
  return {
    sdk,
    whole: async (question) => blockText(parse((await call('InvokeModelCommand', question)).body).content),
    pieces: async (question) =>
      textOf(
        (await call('InvokeModelWithResponseStreamCommand', question)).body,
        ({ chunk }) => parse(chunk.bytes).delta?.text,
      ),
  };
}

export const OTHER_SDKS = {
  anthropic: { provider: 'anthropic', open: openAnthropic },
  groq: { provider: 'groq', open: openGroq },
  gemini: { provider: 'gemini', takesFetch: false, open: openGoogle(false) },
  vertex: { provider: 'vertex', takesFetch: false, open: openGoogle(true) },
  mistral: { provider: 'mistral', open: openMistral },
  cohere: { provider: 'cohere', open: openCohere },
  bedrock: { provider: 'bedrock', takesFetch: false, open: openConverse },
  'bedrock-invoke': { provider: 'bedrock', takesFetch: false, open: openInvoke },
};
