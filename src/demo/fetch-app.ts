// The demo's app on plain fetch, since no provider SDK is installed with ratewatch.
import { setTimeout as sleep } from 'node:timers/promises';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { runApp } from './app.js';

const MAX_RETRIES = 2;

/** Retries a 429 and numbers its attempts the way the official SDKs do. */
async function post(url: string, body: object, timeoutMs = 60_000): Promise<Response> {
  for (let retries = 0; ; retries++) {
    const response = await fetch(url, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        'anthropic-version': '2023-06-01',
        'x-stainless-retry-count': String(retries),
      },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(timeoutMs),
    });
    if (response.ok) return response;
    if (response.status !== 429 || retries === MAX_RETRIES) throw new Error(await response.text());
    await response.body?.cancel();
    await sleep(Number(response.headers.get('retry-after') ?? 0.5) * 1000);
  }
}

void runApp((urls) => ({
  async ask(model, content, timeoutMs) {
    const body = { model, messages: [{ role: 'user', content }] };
    const response = await post(`${urls.openai}/chat/completions`, body, timeoutMs);
    const { choices } = (await response.json()) as { choices: [{ message: { content: string } }] };
    return choices[0].message.content;
  },
  async *stream(model, content) {
    const body = { model, max_tokens: 1024, stream: true, messages: [{ role: 'user', content }] };
    const response = await post(`${urls.anthropic}/v1/messages`, body);
    const events = response.body!.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
    for await (const { data } of events) yield (JSON.parse(data) as { delta?: { text?: string } }).delta?.text ?? '';
  },
}));
