import type { LimitKind } from '../../events/outcomes.js';
import { list, object } from '../json/values.js';
import { DAY, HOUR, MINUTE, MONTH, numberIn, SECOND } from '../limits/time.js';
import type { ErrorDetails } from './details.js';

/** What an error says of the limit that was hit. */
export interface NamedLimit {
  kind?: LimitKind;
  windowMs?: number;
  limit?: number;
  used?: number;
  requested?: number;
}

const WINDOWS: [RegExp, number][] = [
  [/per[ _-]?month|\/ ?month\b|monthly/i, MONTH],
  [/per[ _-]?day|\/ ?day\b|daily|\b[RT]PD\b|per 86400s/i, DAY],
  [/per[ _-]?hour|\/ ?hour\b|hourly/i, HOUR],
  [/per[ _-]?minute|(?:per[ _-]|\/ ?)min(?:ute)?\b|\b[IO]?[RT]PM\b|per 60s/i, MINUTE],
  [/per[ _-]?second|(?:per[ _-]|\/ ?)sec(?:ond)?\b/i, SECOND],
];
const KINDS: [RegExp, LimitKind][] = [
  [/input[ _-]?tokens?[ _-]?(?:per|count)|\bITPM\b/i, 'input_tokens'],
  [/output[ _-]?tokens?[ _-]?(?:per|count)|\bOTPM\b/i, 'output_tokens'],
  [/tokens?[ _-]?(?:per|rate|limit|quota)|many tokens|type: tokens|\bTP[MD]\b/i, 'tokens'],
  [/requests?[ _-]?(?:per|rate|limit)|call rate|API calls|type: requests|models-per|\bRP[MD]\b/i, 'requests'],
];
const LIMIT = /\blimit(?::| of|ed to)? (\d[\d,]*)/i;
const USED = /\bUsed:? (\d[\d,]*)/;
const REQUESTED = /\bRequested:? ~?(\d[\d,]*)/;
/** LiteLLM's limit for a key, user or team. The name before it is the customer's own, and may hold any word. */
const LITELLM = /Limit type: (requests|tokens)\. Current limit: (\d{1,15}), Remaining: (\d{1,15})/;
/** Its limit on requests at once has no window, though the advice speaks of rpm and tpm. */
const LITELLM_PARALLEL = /max_parallel_requests/;

function firstMatch<T>(table: [RegExp, T][], text: string): T | undefined {
  return table.find(([pattern]) => pattern.test(text))?.[1];
}

function amount(pattern: RegExp, text: string): number | undefined {
  return numberIn(pattern.exec(text)?.[1]?.replaceAll(',', ''));
}

function violation(value: unknown): NamedLimit {
  const { quotaId, quotaMetric, quotaValue } = object(value);
  const name = [quotaId, quotaMetric].filter((part) => typeof part === 'string').join(' ');
  return {
    kind: firstMatch(KINDS, name),
    windowMs: firstMatch(WINDOWS, name),
    limit: typeof quotaValue === 'object' ? undefined : numberIn(String(quotaValue)),
  };
}

function liteLlmLimit(message: string): NamedLimit | undefined {
  const [, kind, size, remaining] = LITELLM.exec(message) ?? [];
  if (!kind) return LITELLM_PARALLEL.test(message) ? {} : undefined;
  const limit = Number(size);
  const used = limit - Number(remaining);
  // It reserves a request's tokens first, so one that it refuses with none used is larger than the limit.
  const requested = kind === 'tokens' && used === 0 ? Infinity : undefined;
  return { kind: kind as LimitKind, windowMs: MINUTE, limit, used, requested };
}

/** Google lists every quota that was passed, and others name one in prose. The longest window comes first. */
export function namedLimits({ details, message }: ErrorDetails): NamedLimit[] {
  const violations = details
    .flatMap((detail) => list(detail.violations).slice(0, 16))
    .map(violation)
    .filter((named) => named.windowMs !== undefined)
    .sort((a, b) => (b.windowMs ?? 0) - (a.windowMs ?? 0));
  if (violations.length > 0) return violations;
  return [
    liteLlmLimit(message) ?? {
      kind: firstMatch(KINDS, message),
      windowMs: firstMatch(WINDOWS, message),
      limit: amount(LIMIT, message),
      used: amount(USED, message),
      requested: amount(REQUESTED, message),
    },
  ];
}
