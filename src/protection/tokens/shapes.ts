// Where the formats keep their prompts, as sent and as given to their SDKs.

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function listOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  return value === undefined || value === null || value === '' ? [] : [value];
}

/** The fields that hold a conversation. */
export const CONVERSATION_FIELDS = ['messages', 'contents', 'input', 'chat_history', 'chatHistory'];
export const SYSTEM_FIELDS = ['system', 'instructions', 'systemInstruction', 'system_instruction', 'preamble'];
/** Text that gets no framing: completions, embeddings and reranking. */
export const PLAIN_FIELDS = [
  'prompt',
  'message',
  'inputText',
  'inputs',
  'texts',
  'query',
  'documents',
  'content',
  'requests',
];
/** The provider adds context that it has stored. */
export const STORED_CONTEXT_FIELDS = [
  'previous_response_id',
  'conversation',
  'cachedContent',
  'previous_interaction_id',
];

export function modelOf(request: Fields): string {
  const model = request.model ?? request.modelId;
  return typeof model === 'string' ? model : '';
}
