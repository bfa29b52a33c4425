export const messagesOf = (prompt) => [{ role: 'user', content: prompt }];

/** Leaves out what is undefined, which some SDKs would take for a value. */
export const given = (options) =>
  Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));

/** The pieces of text in a stream of events. */
export async function* textOf(events, pick) {
  for await (const event of events) {
    const text = pick(event);
    if (text) yield text;
  }
}

export const chatBody = ({ model, prompt, maxTokens }) => ({
  model,
  messages: messagesOf(prompt),
  max_tokens: maxTokens,
});
export const chatStreamBody = (question) => ({
  ...chatBody(question),
  stream: true,
  stream_options: { include_usage: true },
});
export const chatText = (completion) => completion?.choices?.[0]?.message?.content;
export const chatDelta = (chunk) => chunk.choices?.[0]?.delta?.content;

export const claudeBody = ({ prompt, maxTokens = 1024 }) => ({ messages: messagesOf(prompt), max_tokens: maxTokens });
export const blockText = (blocks) => blocks?.map((block) => block.text ?? '').join('');

/** The options of the SDKs that Stainless generates. */
export const stainlessOptions = ({ url, apiKey, maxRetries, timeoutMs, fetch }) =>
  given({ baseURL: url, apiKey, maxRetries, timeout: timeoutMs, fetch });

export function chatDriver(sdk) {
  return {
    sdk,
    whole: async (question) =>
      chatText(await sdk.chat.completions.create(chatBody(question), { signal: question.signal })),
    pieces: async (question) =>
      textOf(await sdk.chat.completions.create(chatStreamBody(question), { signal: question.signal }), chatDelta),
  };
}
