import { z } from 'zod';
import { PROVIDER_NAMES, type SimulatedRequest } from './types.js';

const MAX_TIMER_MS = 2 ** 31 - 1;
const MAX_CHUNKS = 10_000_000;

const count = z.int().nonnegative();
const delay = z.number().nonnegative().max(MAX_TIMER_MS);
const status = z.int().min(200).max(599);
const headers = z.record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), z.string().regex(/^[\t -~\x80-\xff]*$/));
const callback = <T>() => z.custom<T>((value) => typeof value === 'function', 'expected a function');
const gate = z.instanceof(Promise<unknown>);

const toolCall = z.strictObject({ name: z.string().min(1), arguments: z.record(z.string(), z.unknown()).optional() });

const ERRORS = ['rateLimit', 'quota', 'overload', 'tooLarge', 'status'] as const;
const ALTERNATIVES = [
  [...ERRORS, 'hang', 'reset', 'redirect', 'raw'],
  ['text', 'refusal', 'empty', 'outputTokens'],
  ['cut', 'stall', 'in200'],
] as const;

const replyFields = z
  .strictObject({
    text: z.string(),
    outputTokens: count.max(MAX_CHUNKS),
    reasoning: z.string(),
    toolCall: z.union([toolCall, z.array(toolCall)]),
    refusal: z.union([z.boolean(), z.string()]),
    empty: z.boolean(),
    outputLimit: z.boolean(),
    finishReason: z.string(),
    usage: z.union([
      z.literal(false),
      z.strictObject({ input: count, output: count, cacheRead: count, cacheWrite: count, reasoning: count }).partial(),
    ]),

    rateLimit: z.enum(['requests', 'tokens', 'input_tokens', 'output_tokens', 'concurrency']),
    quota: z.enum(['daily', 'daily_requests', 'spend']),
    overload: z.boolean(),
    tooLarge: z.enum(['limit', 'context']),
    status: status.min(400),
    retryAfterMs: z.number().nonnegative().nullable(),
    message: z.string(),
    echo: z.boolean(),
    in200: z.boolean(),

    hang: z.boolean(),
    reset: z.boolean(),
    redirect: z.union([z.boolean(), z.string()]),
    raw: z.strictObject({
      status: status.optional(),
      headers: headers.optional(),
      body: z
        .union([z.string(), z.instanceof(Uint8Array), z.array(z.union([z.string(), z.instanceof(Uint8Array)]))])
        .optional(),
    }),

    delayMs: delay,
    hold: gate,
    chunks: count.min(1).max(MAX_CHUNKS),
    chunkDelayMs: delay,
    cut: z.enum(['clean', 'mid_frame', 'socket']),
    stall: z.union([z.boolean(), gate]),
    keepAliveMs: delay.min(1),
    after: count,
    gzip: z.boolean(),
    headers,
    times: z.union([count.min(1), z.literal(Infinity)]),
  })
  .partial();

const reply = replyFields.superRefine((fields, context) => {
  for (const names of ALTERNATIVES) {
    const given = names.filter((name) => fields[name] !== undefined && fields[name] !== false);
    if (given.length > 1) context.addIssue(`${given.join(' and ')} cannot be combined`);
  }
});

/** One response: what is said, or what goes wrong, and how it is delivered. */
export type Reply = z.infer<typeof replyFields>;
export type ReplyPicker = (request: SimulatedRequest) => Reply | undefined | Promise<Reply | undefined>;

const selector = { model: z.string().min(1).optional(), provider: z.enum(PROVIDER_NAMES).optional() };
const match = z.strictObject({ ...selector, prompt: z.string().optional() });

/** Picks requests: by model (`*` stands for any text), provider and a part of the prompt. A string is the latter. */
export type Match = z.infer<typeof match> | string;

const limitRule = z
  .strictObject({
    ...selector,
    rpm: count,
    tpm: count,
    itpm: count,
    otpm: count,
    rpd: count,
    tpd: count,
    concurrency: count,
    contextTokens: count,
    refill: z.enum(['continuous', 'fixed']),
    shared: z.boolean(),
  })
  .partial();
export type LimitRule = z.infer<typeof limitRule>;

const settings = z.strictObject({
  windowMs: z.number().positive().default(60_000),
  dayMs: z.number().positive().default(86_400_000),
  now: callback<() => number>().optional(),
  countTokens: callback<(text: string) => number>().optional(),
  keepRequests: count.default(1000),
  port: count.max(65_535).default(0),
  limits: z.unknown().optional(),
  reply: z.unknown().optional(),
});

export interface SimulatorOptions extends Omit<z.input<typeof settings>, 'limits' | 'reply'> {
  /** The first rule that fits a request applies. Without one there is no limit, and no limit header. */
  limits?: LimitRule | LimitRule[];
  /** For requests that no script answers. */
  reply?: Reply | ReplyPicker;
}

function check<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const faults = result.error.issues.map(
    ({ path, message }) => `${path.join('.')}${path.length ? ': ' : ''}${message}`,
  );
  throw new TypeError(`Invalid simulator ${what}: ${faults.join('; ')}`);
}

export const checkSettings = (value: unknown) => check(settings, value, 'options');
export const checkMatch = (value: Match) =>
  check(match, typeof value === 'string' ? { prompt: value } : value, 'match');
export const checkLimits = (value: unknown) => check(z.array(limitRule), [value ?? []].flat(), 'limits');
export const checkReply = (value: unknown): Reply => check(reply, value ?? {}, 'reply');
