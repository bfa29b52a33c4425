import type { Charge } from '../events/events.js';
import { generates } from './formats/list.js';
import { meteredByLiteLlm } from './limits/headers.js';
import type { Answer, RequestFacts, Route } from './types.js';

/** The counts of one attempt. Before it is sent, `output` and `cacheRead` are 0. */
interface Counts {
  model: string;
  input: number;
  cacheRead: number;
  output: number;
  /** The output limit over all choices, or 0 if the request set none. */
  allowed: number;
  settled: boolean;
}

type Rule = (counts: Counts) => Charge;

/** Bedrock reserves the model's own maximum when a request sets none. This stands in for it. */
const BEDROCK_DEFAULT_OUTPUT = 4096;
const CLAUDE_BURNDOWN = 5;
const BURNS_DOWN = /claude-(?:3-7|[a-z]+-(?:[4-9]|\d\d))/;
const COUNTS_CACHE_READS = /3-5-haiku|haiku-3-5/;

function charge(tokens: number, input: number, output: number): Charge {
  return { requests: 1, tokens, input_tokens: input, output_tokens: output };
}

const asUsed: Rule = ({ input, output, allowed, settled }) => {
  const taken = settled ? output : allowed;
  return charge(input + taken, input, taken);
};

const openai: Rule = ({ input, output, allowed }) => charge(Math.max(input, allowed), input, output);

const azure: Rule = ({ input, output, allowed }) => charge(input + (allowed || output), input, output);

const groq: Rule = (counts) => azure({ ...counts, input: counts.input - counts.cacheRead });

const gemini: Rule = ({ input, output }) => charge(input, input, output);

const anthropic: Rule = ({ model, input, cacheRead, output }) => {
  const counted = cacheRead && !COUNTS_CACHE_READS.test(model) ? input - cacheRead : input;
  return charge(counted + output, counted, output);
};

const bedrock: Rule = (counts) => {
  if (!counts.settled) return asUsed(counts);
  const input = counts.input - counts.cacheRead;
  return charge(input + counts.output * (BURNS_DOWN.test(counts.model) ? CLAUDE_BURNDOWN : 1), input, counts.output);
};

const RULES: Record<string, Rule> = {
  openai,
  anthropic,
  groq,
  'azure.ai.openai': azure,
  'azure.ai.inference': azure,
  'gcp.gemini': gemini,
  'aws.bedrock': bedrock,
};

function ruleFor(route: Route): Rule {
  if (meteredByLiteLlm.has(route)) return asUsed;
  if (route.format === 'anthropic.messages' && route.provider !== 'aws.bedrock') return anthropic;
  // Among the OpenAI formats, only Azure names the model in the path.
  if (route.provider === 'openai' && route.model) return azure;
  return RULES[route.provider] ?? asUsed;
}

/** What an attempt took from each limit, as its provider counts. With no answer, what to reserve before sending. */
export function chargeOf(route: Route, request: RequestFacts, answer: Answer | undefined): Charge {
  const { usage, estimated } = answer ?? {};
  if (answer?.failure && !usage && !estimated) return { requests: 1 };
  const input = usage?.input ?? estimated?.input ?? request.estimatedInputTokens ?? 0;
  const unsetLimit = route.provider === 'aws.bedrock' && generates(route) ? BEDROCK_DEFAULT_OUTPUT : 0;
  return ruleFor(route)({
    model: request.model,
    input,
    cacheRead: Math.min(usage?.cacheRead ?? 0, input),
    output: usage?.output ?? estimated?.output ?? 0,
    allowed: (request.maxTokens ?? unsetLimit) * (request.choices ?? 1),
    settled: answer !== undefined,
  });
}
