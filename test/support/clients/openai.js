import { chatDriver, stainlessOptions, textOf } from './shapes.js';

function responsesDriver(sdk) {
  const create = ({ model, prompt, maxTokens, signal }, stream) =>
    sdk.responses.create({ model, input: prompt, max_output_tokens: maxTokens, stream }, { signal });
  return {
    sdk,
    whole: async (question) => (await create(question))?.output_text,
    pieces: async (question) =>
      textOf(await create(question, true), (event) => event.type === 'response.output_text.delta' && event.delta),
  };
}

/** Its text is the vector, as JSON. */
function embeddingsDriver(sdk) {
  return {
    sdk,
    whole: async ({ model, prompt, signal }) =>
      JSON.stringify((await sdk.embeddings.create({ model, input: prompt }, { signal })).data[0].embedding),
  };
}

const openWith = (module, driver) => async (settings) => {
  const { OpenAI } = await settings.load(module);
  return driver(new OpenAI(stainlessOptions(settings)));
};

async function openAzure(settings) {
  const { AzureOpenAI } = await settings.load('openai');
  const { baseURL: endpoint, ...options } = stainlessOptions(settings);
  return chatDriver(new AzureOpenAI({ ...options, endpoint, apiVersion: '2024-10-21' }));
}

const VERSIONS = ['openai', 'openai-v6', 'openai-v5', 'openai-v4'];

export const OPENAI_CLIENTS = {
  ...Object.fromEntries(
    VERSIONS.flatMap((module) => [
      [module, { provider: 'openai', open: openWith(module, chatDriver) }],
      [`${module}-responses`, { provider: 'openai', open: openWith(module, responsesDriver) }],
      [`${module}-embeddings`, { provider: 'openai', streams: false, open: openWith(module, embeddingsDriver) }],
    ]),
  ),
  azure: { provider: 'azure', open: openAzure },
  openrouter: { provider: 'openrouter', open: openWith('openai', chatDriver) },
};
