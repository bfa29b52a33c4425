// Apps that call OpenAI's Chat Completions with no SDK. They never retry, and throw an error with the `status`.
import { createParser } from 'eventsource-parser';
import { chatBody, chatDelta, chatStreamBody, chatText, textOf } from './shapes.js';

async function* eventsOf(body) {
  const decoder = new TextDecoder();
  const events = [];
  const parser = createParser({ onEvent: ({ data }) => data === '[DONE]' || events.push(JSON.parse(data)) });
  for await (const bytes of body) {
    parser.feed(decoder.decode(bytes, { stream: true }));
    yield* events.splice(0);
  }
}

function driver({ url, apiKey, timeoutMs }, sdk, post) {
  const send = (body, { signal }) => {
    const signals = [signal, timeoutMs && AbortSignal.timeout(timeoutMs)].filter(Boolean);
    const headers = { authorization: `Bearer ${apiKey}`, 'content-type': 'application/json' };
    return post(`${url}/chat/completions`, body, {
      headers,
      signal: signals.length > 1 ? AbortSignal.any(signals) : signals[0],
    });
  };
  return {
    sdk,
    whole: async (question) => chatText(await send(chatBody(question), question)),
    pieces: async (question) => textOf(eventsOf(await send(chatStreamBody(question), question)), chatDelta),
  };
}

const fetchDriver = (settings, fetch) =>
  driver(settings, fetch, async (url, body, options) => {
    const response = await fetch(url, { method: 'POST', body: JSON.stringify(body), ...options });
    if (response.ok) return body.stream ? response.body : response.json();
    await response.text();
    throw Object.assign(new Error(`HTTP ${response.status}`), { status: response.status });
  });

async function openAxios(settings) {
  const { default: axios } = await settings.load('axios');
  return driver(settings, axios, async (url, body, options) => {
    const responseType = body.stream ? 'stream' : 'json';
    const response = await axios.post(url, body, { ...options, proxy: false, responseType }).catch((error) => {
      // An error's stream, left unread, would keep the process alive.
      if (body.stream) error.response?.data.resume();
      throw error;
    });
    return response.data;
  });
}

const plain = { provider: 'openai', retries: false, takesFetch: false };

export const HTTP_CLIENTS = {
  fetch: {
    ...plain,
    takesFetch: true,
    open: (settings) => fetchDriver(settings, settings.fetch ?? ((...args) => fetch(...args))),
  },
  'node-fetch': {
    ...plain,
    open: async (settings) => fetchDriver(settings, (await settings.load('node-fetch')).default),
  },
  undici: { ...plain, open: async (settings) => fetchDriver(settings, (await settings.load('undici')).fetch) },
  axios: { ...plain, open: openAxios },
};
