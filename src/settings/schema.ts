import type { z as Zod } from 'zod';
import { PRIORITIES } from '../events/events.js';
import { ANOMALY_SEVERITIES, type AnomalyKind } from '../events/outcomes.js';
import type { Settings } from './settings.js';
import { readAsVariable, readNumber, VARIABLES } from './variables.js';

const ABOVE_ZERO = 'expected a whole number above 0, such as 30000';
const ZERO_OR_MORE = 'expected a whole number, 0 or more';

/** The shape of each key of the settings file. `z` is handed in, so that an app with no file never loads it. */
export function fileSchema(z: typeof Zod) {
  const name = z.string('expected a name').trim().min(1, 'expected a name');
  const toNumber = (value: unknown) => (typeof value === 'string' ? readNumber(value) : value);
  const amount = z.preprocess(toNumber, z.int(ABOVE_ZERO).positive(ABOVE_ZERO));
  const kinds = Object.keys(ANOMALY_SEVERITIES) as AnomalyKind[];
  const lowerCase = (value: unknown) => (typeof value === 'string' ? value.trim().toLowerCase() : value);

  const flag = z.preprocess((value) => readAsVariable('quiet', String(value)), z.boolean('expected true or false'));
  const amountOrNone = z.preprocess(toNumber, z.int(ZERO_OR_MORE).nonnegative(ZERO_OR_MORE));
  const bounds = { maxWaitMs: amountOrNone, maxPromptTokens: amount, fallbackAfterMs: amountOrNone };
  const priority = z.preprocess(lowerCase, z.enum(PRIORITIES, 'expected high, normal or low'));

  function likeVariable<Key extends keyof typeof VARIABLES>(key: Key) {
    return z.preprocess(
      (value) => (typeof value === 'object' ? undefined : readAsVariable(key, String(value))),
      z.custom<NonNullable<Settings[Key]>>((value) => value !== undefined, `expected ${VARIABLES[key][1].expected}`),
    );
  }

  function location(key: 'log' | 'store') {
    const fix = `variables are not expanded in this file; set ${VARIABLES[key][0]} instead`;
    return likeVariable(key).refine((text) => !text.startsWith('$') && !text.includes('${'), fix);
  }

  return {
    log: location('log'),
    quiet: likeVariable('quiet'),
    disabled: likeVariable('disabled'),
    stallMs: likeVariable('stallMs'),
    stuckMs: likeVariable('stuckMs'),
    protect: likeVariable('protect'),
    store: location('store'),
    limits: z.array(
      z
        .strictObject(
          {
            provider: name,
            region: name,
            model: name,
            account: name,
            group: name,
            rpm: amount,
            tpm: amount,
            inputTpm: amount,
            outputTpm: amount,
            rpd: amount,
            tpd: amount,
            concurrency: amount,
          },
          'expected keys and values, such as "rpm: 500"',
        )
        .partial(),
      'expected a list of limits',
    ),
    fallbacks: z.record(
      name,
      z.array(name, 'expected a list of models'),
      'expected a map from a model to a list of models',
    ),
    protection: z
      .strictObject(
        {
          pacing: flag,
          retries: flag,
          promptChecks: flag,
          streamErrors: flag,
          maxRetries: amountOrNone,
          maxRetryWaitMs: amountOrNone,
          maxWaiting: amount,
          ...bounds,
        },
        'expected keys and values, such as "maxRetries: 3"',
      )
      .partial(),
    agents: z.record(
      name,
      z
        .strictObject({ priority, trim: flag, ...bounds }, 'expected keys and values, such as "priority: high"')
        .partial()
        .refine((agent) => !agent.trim || agent.maxPromptTokens, 'trim needs a maxPromptTokens beside it'),
      'expected a map from the name of an agent to its settings',
    ),
    ignore: z.array(
      z
        .strictObject(
          {
            kind: z.preprocess(lowerCase, z.enum(kinds, `expected one of ${kinds.join(', ')}`)),
            agent: name,
          },
          'expected keys and values, such as "kind: output_limit"',
        )
        .partial()
        .refine(({ kind, agent }) => kind ?? agent, 'expected a kind, an agent or both'),
      'expected a list, such as [{ kind: output_limit }]',
    ),
  } satisfies { [Key in keyof Required<Settings>]: Zod.ZodType<Settings[Key]> };
}
