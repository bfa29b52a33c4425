import { activeRuntime } from '../../events/runtime.js';
import { now } from '../../platform/clock.js';
import { PromptTooLargeError } from '../errors.js';
import { droppablePieces } from './conversation.js';
import { asRequest, calibrated, type EstimateOptions } from './estimate.js';
import { Tally } from './measure.js';
import { CONVERSATION_FIELDS, modelOf, type Fields } from './shapes.js';

export interface TrimOptions extends EstimateOptions {
  /** The input tokens that the result may come to. */
  maxTokens: number;
}

export interface Trimmed {
  request: Fields;
  dropped: number;
  /** Still over the most that was asked for, if what must be kept is. */
  tokens: number;
}

export function trimRequest(request: Fields, model: string, maxTokens: number): Trimmed {
  const tally = new Tally(model, true).addRequest(request);
  const field = CONVERSATION_FIELDS.find((name) => Array.isArray(request[name]));
  const whole = calibrated(tally, model);
  if (!field || Math.round(whole) <= maxTokens) return { request, dropped: 0, tokens: Math.round(whole) };

  const messages = request[field] as unknown[];
  const dropped = new Set<number>();
  const removed = new Tally(model, true);
  const tokensLeft = () => Math.round(whole - calibrated(removed, model));
  for (const piece of droppablePieces(messages)) {
    if (tokensLeft() <= maxTokens) break;
    for (const index of piece) {
      dropped.add(index);
      removed.addMessage(messages[index]);
    }
  }
  const kept = messages.filter((_, index) => !dropped.has(index));
  return { request: { ...request, [field]: kept }, dropped: dropped.size, tokens: tokensLeft() };
}

/**
 * Drops the least important context from a list of messages, or from a whole request, until it fits. System messages
 * and the last turn stay, and a tool call goes only with its result. What is given is left unchanged.
 * @throws PromptTooLargeError if what must stay does not fit.
 */
export function trimMessages<T extends object>(prompt: T, options: TrimOptions): T {
  const maxTokens = options?.maxTokens;
  if (!(maxTokens > 0)) throw new TypeError('trimMessages needs a maxTokens above 0.');
  const given = asRequest(prompt);
  const model = options.model ?? modelOf(given);
  const { request, dropped, tokens } = trimRequest(given, model, maxTokens);
  const runtime = activeRuntime();
  const place = runtime?.place() ?? {};
  if (tokens > maxTokens) throw new PromptTooLargeError({ ...place, tokens, maxTokens });
  if (dropped === 0) return prompt;
  // No request has been made yet, so there is no pool to name.
  const unknown = { pool: 'unknown', provider: 'unknown' };
  runtime?.emit({ type: 'protection', action: 'trimmed', at: now(), place, ...unknown, model: model || 'unknown' });
  return (Array.isArray(prompt) ? request.messages : request) as T;
}
