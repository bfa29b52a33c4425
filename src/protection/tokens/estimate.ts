import { Tally } from './measure.js';
import { isFields, modelOf, type Fields } from './shapes.js';

/** A request as it is sent or given to an SDK, a list of messages, or plain text. */
export type Prompt = object | string;

export interface EstimateOptions {
  /** For a prompt that does not name its model. */
  model?: string;
}

/** In shorter prompts the framing outweighs the text. */
const CALIBRATE_FROM_TOKENS = 100;
const CALIBRATION_WEIGHT = 0.2;
const MAX_CALIBRATED_MODELS = 1000;
/** Shared, so that a bundled copy of the package gains from what the preload has seen. */
const CALIBRATION = Symbol.for('ratewatch.calibration');

function ratios(): Map<string, number> {
  return ((globalThis as { [CALIBRATION]?: Map<string, number> })[CALIBRATION] ??= new Map());
}

/** The tally's tokens, corrected by what the provider has reported for this model. */
export function calibrated(tally: Tally, model: string): number {
  return tally.text * (tally.exact ? 1 : (ratios().get(model) ?? 1)) + tally.extra;
}

export function isCalibrated(model: string): boolean {
  return ratios().has(model);
}

export function calibrate(tally: Tally, model: string, reported: number): void {
  if (tally.exact || tally.guessed || tally.text < Math.max(CALIBRATE_FROM_TOKENS, tally.extra)) return;
  const ratio = Math.min(3, Math.max(1 / 3, (reported - tally.extra) / tally.text));
  const known = ratios().get(model);
  if (known !== undefined) ratios().set(model, known + (ratio - known) * CALIBRATION_WEIGHT);
  else if (ratios().size < MAX_CALIBRATED_MODELS) ratios().set(model, ratio);
}

export function asRequest(prompt: Prompt): Fields {
  if (typeof prompt === 'string') return { prompt };
  if (Array.isArray(prompt)) return { messages: prompt };
  if (isFields(prompt)) return prompt;
  throw new TypeError('A prompt must be a request, a list of messages or a string.');
}

/**
 * The input tokens of a request in any provider's format, with its system prompt, tools and images. OpenAI's models are
 * counted with their tokenizer, which the first such call loads. The rest are estimated.
 */
export function estimateTokens(prompt: Prompt, options: EstimateOptions = {}): number {
  const request = asRequest(prompt);
  const model = options.model ?? modelOf(request);
  return Math.round(calibrated(new Tally(model, true).addRequest(request), model));
}
