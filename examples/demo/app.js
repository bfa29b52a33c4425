// The demo's app on the official SDKs. Its agents are in src/demo/app.ts.
import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { runApp } from '../../dist/demo/app.js';

await runApp((urls) => {
  const openai = new OpenAI({ baseURL: urls.openai, apiKey: 'demo' });
  const anthropic = new Anthropic({ baseURL: urls.anthropic, apiKey: 'demo' });
  return {
    async ask(model, content, timeout = 60_000) {
      const answer = await openai.chat.completions.create(
        { model, messages: [{ role: 'user', content }] },
        { timeout },
      );
      return answer.choices[0].message.content;
    },
    async *stream(model, content) {
      const messages = [{ role: 'user', content }];
      for await (const event of await anthropic.messages.create({ model, messages, max_tokens: 1024, stream: true })) {
        yield event.delta?.text ?? '';
      }
    },
  };
});
