import { KEY_HEADERS, keyInQuery } from '../providers/keys.js';
import type { HeaderSource } from '../providers/types.js';

/** The headers that say who pays, besides `authorization`. */
const PAYER_HEADERS = [
  ...KEY_HEADERS.filter((name) => name !== 'authorization'),
  'x-goog-user-project',
  'openai-organization',
  'openai-project',
];
/** The rest of a signed header changes with every request. */
const AWS_KEY_ID = /^AWS4-\S+ Credential=([^/]+)/;

/** A digest that is equal for requests with the same key. `signer` is the key of a request that is yet to be signed. */
export function credentialOf(url: string, headers: HeaderSource, signer: string | undefined): string {
  const authorization = headers.get('authorization') ?? '';
  const parts = [
    signer ?? AWS_KEY_ID.exec(authorization)?.[1] ?? authorization,
    keyInQuery(url),
    ...PAYER_HEADERS.map((name) => headers.get(name)),
  ];
  return process.getBuiltinModule('node:crypto').hash('sha256', parts.join('\n'), 'base64');
}
