import { given, textOf } from './shapes.js';

const openVercel = (modelsOf, usualMaxTokens) => async (settings) => {
  const { generateText, streamText } = await settings.load('ai');
  const models = await modelsOf(settings);
  const options = ({ model, prompt, maxTokens = usualMaxTokens, signal }) =>
    given({
      model: models(model),
      prompt,
      maxOutputTokens: maxTokens,
      abortSignal: signal,
      maxRetries: settings.maxRetries,
      timeout: settings.timeoutMs,
    });
  return {
    sdk: models,
    whole: async (question) => (await generateText(options(question))).text,
    // A stream's errors are not thrown. They go to `onError`, which would print them.
    pieces: async (question) => streamText({ ...options(question), onError() {} }).textStream,
  };
};

const vercelOpenai =
  (api) =>
  async ({ load, url, apiKey, fetch }) =>
    (await load('@ai-sdk/openai')).createOpenAI({ baseURL: url, apiKey, fetch })[api];

async function vercelAnthropic({ load, url, apiKey, fetch }) {
  return (await load('@ai-sdk/anthropic')).createAnthropic({ baseURL: `${url}/v1`, apiKey, fetch });
}

async function openLangChain({ load, url, apiKey, maxRetries, timeoutMs, fetch }) {
  const { ChatOpenAI } = await load('@langchain/openai');
  const chatModel = ({ model, maxTokens }) =>
    new ChatOpenAI(
      given({
        model,
        maxTokens,
        apiKey,
        maxRetries,
        timeout: timeoutMs,
        configuration: given({ baseURL: url, fetch }),
      }),
    );
  return {
    sdk: chatModel,
    whole: async (question) => (await chatModel(question).invoke(question.prompt, { signal: question.signal })).text,
    pieces: async (question) =>
      textOf(await chatModel(question).stream(question.prompt, { signal: question.signal }), (chunk) => chunk.text),
  };
}

export const AI_FRAMEWORKS = {
  ai: { provider: 'openai', open: openVercel(vercelOpenai('responses')) },
  'ai-chat': { provider: 'openai', open: openVercel(vercelOpenai('chat')) },
  'ai-anthropic': { provider: 'anthropic', open: openVercel(vercelAnthropic, 1024) },
  langchain: { provider: 'openai', open: openLangChain },
};
