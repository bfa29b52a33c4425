import type { Limit } from '../budget/ledger.js';
import { chargeOf } from '../providers/charges.js';
import type { RequestFacts } from '../providers/types.js';
import type { PromptTooLargeDetails } from './errors.js';
import type { ModelRequest } from './model-request.js';
import type { Rules } from './rules.js';
import { calibrate, calibrated, isCalibrated } from './tokens/estimate.js';
import { trimRequest } from './tokens/trim.js';

/** The tokenizer is loaded only for a prompt whose rough count is this near to the ceiling. */
const NEAR_CEILING = 0.5;
/** No tokenizer that we know of comes below this share of both our rough counts. */
const SURE_SHARE = 0.7;
/** Tokens that are read from a cache may be exempt from the limit. */
const USES_CACHE = /"(cache_control|cachePoint)"/;
/** These charge by their own estimate from the characters, and for the whole output limit. */
const CHARGES_UP_FRONT = /^(openai|azure\.|groq)/;

/** The request's facts, with the input that its provider is most likely to charge for. */
export function expectedFacts(request: ModelRequest): RequestFacts {
  const { facts, route } = request;
  const tally = CHARGES_UP_FRONT.test(route.provider) || !isCalibrated(facts.model) ? undefined : request.roughTally;
  return tally ? { ...facts, estimatedInputTokens: Math.ceil(calibrated(tally, facts.model)) } : facts;
}

/** Corrects later estimates by the input that the provider reported. A long body is not parsed only to refine them. */
export function calibrateFrom(request: ModelRequest, reported: number): void {
  const { model } = request.facts;
  const tally = request.cheapToTally || !isCalibrated(model) ? request.roughTally : undefined;
  if (tally) calibrate(tally, model, reported);
}

function tokensOver(request: ModelRequest, ceiling: number): number | undefined {
  const { model } = request.facts;
  const rough = ceiling < Infinity ? request.roughTally : undefined;
  if (!rough || calibrated(rough, model) < ceiling * NEAR_CEILING) return undefined;
  const tokens = Math.round(calibrated(request.measure(true) ?? rough, model));
  return tokens > ceiling ? tokens : undefined;
}

/** Holds a prompt to the ceiling in the settings. */
export function fitCeiling(
  request: ModelRequest,
  { promptChecks, maxPromptTokens: maxTokens, trim }: Rules,
): { trimmed?: ModelRequest; excess?: PromptTooLargeDetails } {
  const tokens = promptChecks ? tokensOver(request, maxTokens) : undefined;
  if (tokens === undefined) return {};
  const shorter = trim ? trimRequest(request.json() ?? {}, request.facts.model, maxTokens) : undefined;
  const trimmed = shorter && shorter.tokens <= maxTokens ? request.withJson(shorter.request) : undefined;
  return trimmed ? { trimmed } : { excess: { tokens, maxTokens } };
}

/** The limit that a request surely cannot fit, however long it waits. */
export function beyondLimits(request: ModelRequest, limits: Limit[]): PromptTooLargeDetails | undefined {
  const { route, facts } = request;
  const maxTokens = route.knownHost && CHARGES_UP_FRONT.test(route.provider) ? facts.maxTokens : 0;
  const chargeFor = (input: number) => chargeOf(route, { ...facts, maxTokens, estimatedInputTokens: input }, undefined);
  const estimate = facts.estimatedInputTokens ?? 0;
  const likely = chargeFor(estimate);
  const passed = limits.filter(({ kind, limit }) => (likely[kind] ?? 0) > limit);
  if (passed.length === 0 || USES_CACHE.test(request.text)) return undefined;
  const least = chargeFor(Math.min(estimate, request.roughTally?.text ?? 0) * SURE_SHARE);
  const hit = passed.find(({ kind, limit }) => (least[kind] ?? 0) > limit);
  return hit && { tokens: likely[hit.kind] ?? 0, maxTokens: hit.limit, limit: hit.kind };
}
