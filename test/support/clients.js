// One way to drive every real client against the simulator:
//   const client = await connect('anthropic', { urls: simulator.urls, maxRetries: 2 });
//   const text = await client.ask({ model: 'claude', prompt: 'Hi', stream: true });
import { AI_FRAMEWORKS } from './clients/frameworks.js';
import { HTTP_CLIENTS } from './clients/http.js';
import { loader } from './clients/load.js';
import { OPENAI_CLIENTS } from './clients/openai.js';
import { OTHER_SDKS } from './clients/other-sdks.js';

/**
 * By name: the simulator's `provider` that it calls, whether it `streams`, and whether it `retries` and `takesFetch`
 * when given those options.
 */
export const CLIENTS = Object.fromEntries(
  Object.entries({ ...OPENAI_CLIENTS, ...OTHER_SDKS, ...AI_FRAMEWORKS, ...HTTP_CLIENTS }).map(([name, client]) => [
    name,
    { streams: true, retries: true, takesFetch: true, ...client },
  ]),
);

/**
 * Loads a client and points it at the simulator. Options that are left out keep the SDK's own default.
 * `commonjs: true` loads it with `require`. `sdk` is the SDK's own object, for anything that `ask` does not cover.
 */
export async function connect(name, { urls, apiKey = 'test-key', commonjs = false, maxRetries, timeoutMs, fetch }) {
  const client = CLIENTS[name];
  if (!client) throw new Error(`No client is named ${name}. There are: ${Object.keys(CLIENTS).join(', ')}`);
  const settings = { url: urls[client.provider], apiKey, maxRetries, timeoutMs, fetch, load: loader(commonjs) };
  const { sdk, whole, pieces } = await client.open(settings);
  const filled = (question) => ({ model: 'test-model', prompt: 'Hello', ...question });

  /** Sends the request, and gives the stream's text unread, as an async iterable. */
  const stream = (question) => pieces(filled(question));

  /** The text that an ordinary app would get from `{ model, prompt, stream, maxTokens, signal }`. */
  async function ask(question = {}) {
    if (!question.stream) return (await whole(filled(question))) ?? '';
    let text = '';
    for await (const piece of await stream(question)) text += piece;
    return text;
  }
  return { sdk, ask, stream };
}
