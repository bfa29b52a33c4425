import type { LimitReading } from '../events/events.js';
import type { LimitKind } from '../events/outcomes.js';
import type { LimitSetting } from '../settings/settings.js';
import { accountOf } from './accounts.js';
import { BoundedMap } from '../platform/bounded-map.js';
import { DAY, MINUTE } from './limits/time.js';
import type { HeaderSource, Route } from './types.js';

/** One set of provider limits. Equal pools may share one object, so never change it. */
export interface Pool {
  /** `provider[@host][/account][/region]/model`, with a group's name in place of its models. */
  label: string;
  setting?: LimitSetting;
  /** The setting's limits. */
  configured: LimitReading[];
}

const CONFIGURABLE = [
  ['rpm', 'requests', MINUTE],
  ['tpm', 'tokens', MINUTE],
  ['inputTpm', 'input_tokens', MINUTE],
  ['outputTpm', 'output_tokens', MINUTE],
  ['rpd', 'requests', DAY],
  ['tpd', 'tokens', DAY],
] as const satisfies [keyof LimitSetting, LimitKind, number][];

interface Cached {
  limits: LimitSetting[];
  account: string | undefined;
  pool: Pool;
}

const MAX_MODELS_PER_ROUTE = 256;
const MAX_ACCOUNTS_PER_MODEL = 8;
const cache = new WeakMap<Route, BoundedMap<string, Cached[]>>();

function matchesGlob(glob: string | undefined, value = ''): boolean {
  if (glob === undefined) return true;
  const text = value.toLowerCase();
  const [first = '', ...pieces] = glob.toLowerCase().split('*');
  const last = pieces.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let from = first.length;
  for (const piece of pieces) {
    const found = text.indexOf(piece, from);
    if (found === -1) return false;
    from = found + piece.length;
  }
  return text.slice(from).endsWith(last);
}

function configuredBy(setting: LimitSetting | undefined): LimitReading[] {
  return CONFIGURABLE.flatMap(([key, kind, windowMs]) => {
    const limit = setting?.[key];
    return limit === undefined ? [] : [{ kind, windowMs, limit, configured: true as const }];
  });
}

function setsLimits(setting: LimitSetting): boolean {
  return setting.group !== undefined || setting.concurrency !== undefined || configuredBy(setting).length > 0;
}

function describe(route: Route, model: string, namedAccount: string | undefined, limits: LimitSetting[]): Pool {
  const matching = limits.filter(
    (setting) =>
      matchesGlob(setting.provider, route.provider) &&
      matchesGlob(setting.region, route.region) &&
      matchesGlob(setting.model, model),
  );
  // An entry that only names the account does not hide the limits of a later one.
  const setting = matching.find(setsLimits) ?? matching[0];
  const account = matching.find((entry) => entry.account)?.account ?? namedAccount ?? route.project;
  const port = route.port === 443 || route.port === 80 ? '' : `:${route.port}`;
  const provider = route.ownHost ? `${route.provider}@${route.host}${port}` : route.provider;
  const label = [provider, account, route.region, setting?.group ?? model].filter(Boolean).join('/');
  return { label, ...(setting && { setting }), configured: configuredBy(setting) };
}

/** The pool that a request draws on. `responseHeaders` is undefined before it is sent, or if it got no response. */
export function poolOf(
  route: Route,
  model: string,
  requestHeaders: HeaderSource,
  responseHeaders: HeaderSource | undefined,
  limits: LimitSetting[],
): Pool {
  const account = accountOf(route, requestHeaders, responseHeaders);
  let models = cache.get(route);
  if (!models) cache.set(route, (models = new BoundedMap(MAX_MODELS_PER_ROUTE)));
  const known = models.get(model) ?? [];
  for (const entry of known) if (entry.account === account && entry.limits === limits) return entry.pool;
  const pool = describe(route, model, account, limits);
  models.set(model, [{ limits, account, pool }, ...known].slice(0, MAX_ACCOUNTS_PER_MODEL));
  return pool;
}
