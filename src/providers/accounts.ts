import { BoundedMap } from '../platform/bounded-map.js';
import { credentialsIn, echoes } from './keys.js';
import { identifier } from './names.js';
import type { HeaderSource, Route } from './types.js';

/** The response headers that name an account and a part of it, and the request headers that choose among them. */
const OPENAI = { account: 'openai-organization', part: 'openai-project', chosenByRequest: true };
const ANTHROPIC = { account: 'anthropic-organization-id', part: 'anthropic-workspace-id', chosenByRequest: false };
const MAX_CREDENTIAL_LENGTH = 4096;

/** By host and credential. It stays in this process's memory, where the app holds the same credentials. */
const remembered = new BoundedMap<string, string>(1000);

/** Most apps have one account, and one response after another names it for the same credential. */
let last: { route: Route; credential: string; account: string; part: unknown; name: string } | undefined;

/** The account that this response names, or else the one that the same credential's last response named. */
export function accountOf(route: Route, request: HeaderSource, response: HeaderSource | undefined): string | undefined {
  const names = route.format === 'anthropic.messages' ? ANTHROPIC : route.provider === 'openai' ? OPENAI : undefined;
  if (!names) return undefined;
  const named = response?.get(names.account);
  if (!named && remembered.size === 0) return undefined;
  const namedPart = named && response?.get(names.part);
  const credentials = credentialsIn(request);
  const credential = credentials.join(' ');
  if (
    last &&
    last.account === named &&
    last.part === namedPart &&
    last.route === route &&
    last.credential === credential
  )
    return last.name;

  const account = identifier(named);
  const choice = names.chosenByRequest ? `${request.get(names.account) ?? ''} ${request.get(names.part) ?? ''}` : '';
  const key = `${route.host} ${route.port} ${names.account} ${choice} ${credential.slice(-MAX_CREDENTIAL_LENGTH)}`;
  const known = remembered.get(key);
  if (account === undefined || echoes(account, credentials)) return known;
  const part = identifier(namedPart);
  // Errors can name the account and leave out its part.
  if (known !== undefined && part === undefined && known.startsWith(`${account}:`)) return known;
  const name = part === undefined || echoes(part, credentials) ? account : `${account}:${part}`;
  if (name !== known) remembered.set(key, name);
  last = { route, credential, account, part: namedPart, name };
  return name;
}
