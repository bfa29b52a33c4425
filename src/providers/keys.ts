// A server can echo the request's key in any name that it sends back.
import type { Answer, HeaderSource } from './types.js';

/** Anything shorter is a placeholder for a local server, and might be part of an honest name. */
const MIN_KEY_LENGTH = 8;
export const KEY_HEADERS = ['authorization', 'x-api-key', 'api-key', 'x-goog-api-key'];
const KEY_IN_QUERY = /[?&](?:api-)?key=([^&#]+)/;

export function keyInQuery(url: string): string | undefined {
  return KEY_IN_QUERY.exec(url)?.[1];
}

/** Each header that holds a key. A request through a gateway has the gateway's and the provider's. */
export function credentialsIn(headers: HeaderSource): string[] {
  const credentials = [];
  for (const name of KEY_HEADERS) {
    const value = headers.get(name);
    if (value) credentials.push(value);
  }
  return credentials;
}

/** Whether a name holds one of the keys, or is the end of one. */
export function echoes(name: string | undefined, credentials: string[]): boolean {
  if (name === undefined || name.length < MIN_KEY_LENGTH) return false;
  return credentials.some((credential) => {
    const key = credential.slice(credential.lastIndexOf(' ') + 1);
    return name.length < key.length ? key.endsWith(name) : key.length >= MIN_KEY_LENGTH && name.includes(key);
  });
}

export function dropEchoedKey(answer: Answer, url: string, headers: HeaderSource): void {
  const credentials = credentialsIn(headers);
  const queried = keyInQuery(url);
  if (queried) credentials.push(queried);
  if (echoes(answer.responseId, credentials)) answer.responseId = undefined;
  if (echoes(answer.responseModel, credentials)) answer.responseModel = undefined;
  if (answer.finishReasons?.some((reason) => echoes(reason, credentials))) answer.finishReasons = undefined;
}
