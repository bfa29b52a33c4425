// What the demo's app and its simulated providers agree on.

export const MODELS = { large: 'gpt-5', small: 'gpt-5-mini', writer: 'claude-sonnet-4-5' };
export const TOPICS = ['batteries', 'shipping', 'wheat', 'satellites', 'vaccines'] as const;
export const BATCH_SIZE = 60;

/** Clients that retry twice, as the official SDKs do. */
export interface Models {
  /** Asks an OpenAI model. */
  ask(model: string, prompt: string, timeoutMs?: number): Promise<string>;
  /** Streams from an Anthropic model. */
  stream(model: string, prompt: string): AsyncIterable<string>;
}
