// Rate-limit headers. Each `get` has a cost, so a family's other headers are asked for only once one of them is there.
import type { LimitReading } from '../../events/events.js';
import { LIMIT_KINDS, type LimitKind } from '../../events/outcomes.js';
import type { HeaderSource, Route } from '../types.js';
import { DAY, durationIn, HOUR, MINUTE, MONTH, numberIn, SECOND, timeUntil } from './time.js';
import { bareReset, inferWindow } from './windows.js';

/** The headers of one limit. */
interface Gauge {
  kind: LimitKind;
  limit: string;
  remaining: string;
  reset?: string;
  /** The header in which Azure gives the window. */
  period?: string;
  windowMs?: number;
}

function named(kind: LimitKind, suffix: string, windowMs?: number, prefix = 'x-ratelimit'): Gauge {
  return { kind, windowMs, limit: `${prefix}-limit${suffix}`, remaining: `${prefix}-remaining${suffix}` };
}

function resetting(kind: LimitKind, suffix: string, windowMs?: number): Gauge {
  const period = `x-ratelimit-renewalperiod${suffix}`;
  return { ...named(kind, suffix, windowMs), reset: `x-ratelimit-reset${suffix}`, period };
}

const OPENAI = [resetting('requests', '-requests'), resetting('tokens', '-tokens')];
const OPENAI_PROJECT = resetting('tokens', '-project-tokens');
const GROQ = [resetting('requests', '-requests', DAY), resetting('tokens', '-tokens', MINUTE)];
const ANTHROPIC = LIMIT_KINDS.map((kind): Gauge => {
  const name = `anthropic-ratelimit-${kind.replace('_', '-')}`;
  return { kind, windowMs: MINUTE, limit: `${name}-limit`, remaining: `${name}-remaining`, reset: `${name}-reset` };
});
const MISTRAL_USUAL = [
  named('requests', '-req-minute', MINUTE),
  named('tokens', '-tokens-minute', MINUTE),
  named('tokens', '-tokens-month', MONTH),
];
const MISTRAL = [
  ...MISTRAL_USUAL,
  named('requests', '-req-10-second', 10 * SECOND),
  named('tokens', '-minute', MINUTE, 'x-ratelimitbysize'),
  named('tokens', '-month', MONTH, 'x-ratelimitbysize'),
];
const CEREBRAS = Object.entries({ minute: MINUTE, hour: HOUR, day: DAY }).flatMap(([period, windowMs]) => [
  resetting('requests', `-requests-${period}`, windowMs),
  resetting('tokens', `-tokens-${period}`, windowMs),
]);
const COHERE = [named('requests', '', MINUTE, 'x-trial-endpoint-call')];
/** LiteLLM has limits of its own for each of these, besides the model's. */
const LITELLM = `api_key user team team_member end_user organization agent agent_session tag tag_per_key
  model_per_key model_per_team model_per_project model_per_organization`
  .split(/\s+/)
  .flatMap((scope) => [
    named('requests', '-requests', MINUTE, `x-ratelimit-${scope}`),
    named('tokens', '-tokens', MINUTE, `x-ratelimit-${scope}`),
  ]);
const LITELLM_KEY_LIMITS: Partial<Record<LimitKind, string>> = {
  requests: 'x-litellm-key-rpm-limit',
  tokens: 'x-litellm-key-tpm-limit',
};
/** Below 0, but not the `-1` that means unknown. */
const OVERDRAWN = /^-(?!1$)\d+$/;

const BY_PROVIDER: Record<string, Gauge[]> = {
  groq: GROQ,
  mistral_ai: MISTRAL,
  cerebras: CEREBRAS,
  cohere: COHERE,
  together: [resetting('requests', '', SECOND)],
  openrouter: [resetting('requests', '')],
  'gcp.gemini': [],
  'gcp.vertex_ai': [],
  'aws.bedrock': [],
};

function readGauge(gauge: Gauge, headers: HeaderSource, now: number): LimitReading | undefined {
  const remainingText = headers.get(gauge.remaining);
  if (!remainingText) return undefined;
  const remaining = numberIn(remainingText) ?? (OVERDRAWN.test(remainingText) ? 0 : undefined);
  const limit = numberIn(headers.get(gauge.limit)) || undefined;
  if (limit === undefined && remaining === undefined) return undefined;

  const resetText = gauge.reset && headers.get(gauge.reset);
  let resetMs = durationIn(resetText);
  let { windowMs } = gauge;
  if (resetMs === undefined) {
    const period = windowMs === undefined && gauge.period ? numberIn(headers.get(gauge.period)) : undefined;
    const bare = period ? numberIn(resetText) : undefined;
    if (period) windowMs = period * SECOND;
    resetMs = period && bare ? bareReset(bare, period * SECOND, limit, remaining) : timeUntil(resetText, now);
  }

  const reading: LimitReading = { kind: gauge.kind, windowMs: windowMs ?? inferWindow(limit, remaining, resetMs) };
  if (limit !== undefined) reading.limit = limit;
  if (remaining !== undefined) reading.remaining = remaining;
  // Azure says 0 even when nothing remains.
  if (resetMs !== undefined && (resetMs > 0 || remaining !== 0)) reading.resetMs = resetMs;
  return reading;
}

function readGauges(gauges: Gauge[], headers: HeaderSource, now: number): LimitReading[] | undefined {
  let readings: LimitReading[] | undefined;
  for (const gauge of gauges) {
    const reading = readGauge(gauge, headers, now);
    if (reading) (readings ??= []).push(reading);
  }
  return readings;
}

/** Of two limits of one kind, such as an account's and its project's, calls will meet the lower. */
function withLower(readings: LimitReading[], other: LimitReading | undefined): LimitReading[] {
  if (!other?.limit) return readings;
  const rival = readings.find((reading) => reading.kind === other.kind);
  if (rival?.limit && rival.limit <= other.limit) return readings;
  return [...readings.filter((reading) => reading !== rival), other];
}

function keyLimit(kind: LimitKind, headers: HeaderSource): number | undefined {
  const header = LITELLM_KEY_LIMITS[kind];
  return header ? numberIn(headers.get(header)) : undefined;
}

/** The routes on which LiteLLM has shown a token limit of its own, which it charges in its own way. */
export const meteredByLiteLlm = new WeakSet<Route>();

function withLiteLlm(readings: LimitReading[], route: Route, headers: HeaderSource, now: number) {
  const own = readGauges(LITELLM, headers, now) ?? [];
  if (own.some(({ kind }) => kind === 'tokens') || keyLimit('tokens', headers)) meteredByLiteLlm.add(route);
  // A stream gives only the size of its key's limit. A higher limit's reading would undo what a 429 has taught.
  const binding = own
    .reduce(withLower, readings)
    .filter(({ kind, limit = 0 }) => limit <= (keyLimit(kind, headers) ?? Infinity));
  return binding.length > 0 ? binding : undefined;
}

/** On an unknown host, any family that fits the format is tried. */
function providerLimits(route: Route, headers: HeaderSource, now: number): LimitReading[] | undefined {
  const own = route.format === 'anthropic.messages' && readGauges(ANTHROPIC, headers, now);
  if (own) return own;
  const gauges = BY_PROVIDER[route.provider];
  if (gauges) return readGauges(gauges, headers, now);
  const readings = readGauges(OPENAI, headers, now);
  if (readings)
    return route.provider === 'openai' ? withLower(readings, readGauge(OPENAI_PROJECT, headers, now)) : readings;
  const mayBeMistral = !route.knownHost && MISTRAL_USUAL.some((gauge) => headers.get(gauge.remaining));
  return mayBeMistral ? readGauges(MISTRAL, headers, now) : undefined;
}

/** The limits that a response's headers report. */
export function readLimits(route: Route, headers: HeaderSource, now: number): LimitReading[] | undefined {
  const readings = providerLimits(route, headers, now);
  return !route.knownHost && headers.get('x-litellm-version')
    ? withLiteLlm(readings ?? [], route, headers, now)
    : readings;
}
