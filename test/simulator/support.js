export const GREETING = 'Hello from the simulator.';

/** A prompt that the simulator counts as this many tokens. */
export const promptOf = (tokens) => 'word'.repeat(tokens);

const chat = ({ model, prompt, maxTokens, stream }) => ({
  model,
  stream,
  max_tokens: maxTokens,
  messages: [{ role: 'user', content: prompt }],
});
const google = ({ prompt, maxTokens }) => ({
  contents: [{ parts: [{ text: prompt }] }],
  generationConfig: { maxOutputTokens: maxTokens },
});
const converse = ({ prompt, maxTokens }) => ({
  messages: [{ role: 'user', content: [{ text: prompt }] }],
  inferenceConfig: { maxTokens },
});

const REQUESTS = {
  openai: () => ['/v1/chat/completions', chat],
  azure: (model) => [`/openai/deployments/${model}/chat/completions?api-version=1`, chat],
  groq: () => ['/openai/v1/chat/completions', chat],
  openrouter: () => ['/api/v1/chat/completions', chat],
  mistral: () => ['/mistral/v1/chat/completions', chat],
  anthropic: () => ['/v1/messages', chat],
  gemini: (model) => [`/v1/models/${model}:generateContent`, google],
  vertex: (model) => [`/v1/publishers/google/models/${model}:generateContent`, google],
  bedrock: (model) => [`/model/${model}/converse`, converse],
  cohere: () => ['/v2/chat', chat],
};
export const PROVIDERS = Object.keys(REQUESTS);

/** Calls the simulator with plain fetch, where a test must see the wire. */
export function post(simulator, { provider = 'openai', model = 'm', prompt = 'Hi', init, ...rest } = {}) {
  const [path, bodyOf] = REQUESTS[provider](model);
  const body = JSON.stringify(bodyOf({ model, prompt, ...rest }));
  return fetch(simulator.url + path, { method: 'POST', body, ...init });
}

/** The same, read to its end. */
export async function exchange(simulator, question) {
  const response = await post(simulator, question);
  return { status: response.status, headers: Object.fromEntries(response.headers), text: await response.text() };
}
