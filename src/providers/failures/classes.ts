// Which class an error is. Codes and structured fields come before wording: Gemini's per-minute error speaks of billing.
import type { Failure } from '../../events/outcomes.js';
import { DAY, HOUR } from '../limits/time.js';
import type { NamedLimit } from './named-limits.js';

export type Classified = Pick<Failure, 'class' | 'limit'>;

export interface Evidence {
  /** Undefined for an error in a successful response that gives none of its own. */
  status: number | undefined;
  /** All of its codes, joined. */
  codes: string;
  message: string;
  named: NamedLimit;
  waitMs: number | undefined;
}

const SPEND_CODE =
  /insufficient_(?:quota|credit|balance)|credit_balance|spend_limit|usage_limit|billing_|budget_exceeded|blocked_api_access/i;
const SPEND_WORDS =
  /spend(?:ing)? (?:cap|limit)|prepayment credits|API usage limits|credit balance|insufficient[ _](?:quota|credits|balance)|budget has been exceeded|ExceededBudget|available credits|key limit exceeded/i;
/** OpenAI's words for spent credit, when a gateway has dropped the code. Google uses them for any limit. */
const OPENAI_SPEND_WORDS = /exceeded your current quota.*platform\.openai\.com/is;
const QUOTA_CODE = /quota_?exceeded/i;
const QUOTA_WORDS = /out of (?:\w+ ){1,2}quota|quota (?:is |has been |was )?exceeded|exceeded (?:\w+ ){0,3}quota/i;
const CONTEXT_CODE =
  /context_(?:length|window)|ContextWindow|string_above_max_length|exceed_context|tokens_limit_reached/i;
const CONTEXT_WORDS =
  /(?:maximum |exceed.{0,60})context[ _](?:length|window|size|limit)|context[ _](?:length|window|size|limit).{0,30}(?:exceed|only)|ContextWindow|(?:prompt|input) is too long|too many (?:input )?tokens|input token count.{0,40}exceeds|too large for model|tokens\) is too large to process|maximum prompt length|maximum model length|reduce the length of the (?:messages|prompt)|tokens per request|payload size exceeds/i;
/** llama.cpp's words when requests that each fit have together filled the context that they share. */
const SHARED_CONTEXT_WORDS = /Context size has been exceeded/;
const LIMIT_CODE = /rate_?limit|throttl|too_?many_?requests|resource_exhausted|slow_down|ramp_limit|quota_?exceeded/i;
const LIMIT_WORDS = /rate.?limit|too many requests/i;
/** Plain enough to outweigh the 500 that a gateway has put on its upstream's error. */
const LIMIT_HIT_WORDS = /exceed.{0,40}rate limit|rate limit (?:reached|exceeded)/i;
const OVERLOAD_CODE = /overload|capacity|ModelNotReady|unavailable|insufficient_system_resource|\b3505\b/i;
const OVERLOAD_WORDS =
  /overloaded|high demand|high traffic|capacity exceeded|\b(?:over|at|no)[ _]capacity|no deployments available(?!.*current_[rt]pm)|server (?:is )?busy|^resource exhausted(?!.*(?:quota|provisioned))/i;
const CONCURRENCY_WORDS = /concurren|too many connections|parallel.requests/i;
const TIMEOUT_CODE = /timeout|deadline_exceeded/i;

function limitClass({ codes, message, named, waitMs }: Evidence): Classified {
  const { kind: limit, windowMs } = named;
  // A limit of 0 is no access at all.
  if (named.limit === 0) return { class: 'quota_exhausted', limit };
  const neverFits = (named.requested ?? 0) > (named.limit ?? Infinity) || /request too large/i.test(message);
  if (neverFits) return { class: 'too_large', limit: limit ?? 'tokens' };
  const longWait = (waitMs ?? 0) > HOUR;
  if (windowMs !== undefined && windowMs < DAY && !longWait) return { class: 'rate_limited', limit };
  if (SPEND_WORDS.test(message) || OPENAI_SPEND_WORDS.test(message))
    return { class: 'quota_exhausted', limit: 'spend' };
  if (windowMs !== undefined || QUOTA_CODE.test(codes)) return { class: 'quota_exhausted', limit };
  if (OVERLOAD_CODE.test(codes) || OVERLOAD_WORDS.test(message)) return { class: 'overloaded' };
  if (longWait) return { class: 'quota_exhausted', limit };
  return { class: 'rate_limited', limit: CONCURRENCY_WORDS.test(message) ? 'concurrency' : limit };
}

export function isLimitError({ status, codes, message }: Omit<Evidence, 'named' | 'waitMs'>): boolean {
  if (status === 429 || LIMIT_CODE.test(codes)) return true;
  if (status === undefined && !codes) return LIMIT_WORDS.test(message);
  return (status === undefined || status === 500) && LIMIT_HIT_WORDS.test(message);
}

export function classOf(evidence: Evidence): Classified {
  const { status, codes, message } = evidence;
  if (status === 402 || SPEND_CODE.test(codes)) return { class: 'quota_exhausted', limit: 'spend' };
  if (isLimitError(evidence)) {
    const found = limitClass(evidence);
    return status === 413 ? { class: 'too_large', limit: found.limit } : found;
  }
  if (SHARED_CONTEXT_WORDS.test(message)) return { class: 'overloaded' };
  if (CONTEXT_CODE.test(codes)) return { class: 'too_large', limit: 'context' };

  // Groq's 498 is a lack of capacity and Cohere's a bad token, so that one goes by its code.
  const isServerFault = status === undefined || status >= 500;
  if (status === 503 || status === 529 || /capacity/i.test(codes)) {
    return { class: 'overloaded', limit: CONCURRENCY_WORDS.test(message) ? 'concurrency' : undefined };
  }
  if (isServerFault && (OVERLOAD_CODE.test(codes) || OVERLOAD_WORDS.test(message))) return { class: 'overloaded' };
  if (/ModelTimeout/i.test(codes)) return { class: 'overloaded' };
  if (status === 408 || status === 504 || (isServerFault && TIMEOUT_CODE.test(codes))) return { class: 'timeout' };

  if (status === 401 || status === 404) return { class: 'error' };
  if (SPEND_WORDS.test(message)) return { class: 'quota_exhausted', limit: 'spend' };
  if (status === 403) return QUOTA_WORDS.test(message) ? { class: 'quota_exhausted' } : { class: 'error' };
  if (CONTEXT_WORDS.test(message)) return { class: 'too_large', limit: 'context' };
  return { class: status === 413 ? 'too_large' : 'error' };
}
