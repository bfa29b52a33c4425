// A server can echo the request's key in any name that it sends back.
import type { Answer, HeaderSource } from './types.js';

/** Anything shorter is a placeholder for a local server, and might be part of an honest name. */
const MIN_KEY_LENGTH = 8;
export const KEY_HEADERS = ['authorization', 'x-api-key', 'api-key', 'x-goog-api-key'];
const KEY_IN_QUERY = /[?&](?:api-)?key=([^&#]+)/;

/** The header that holds a request's key, or the empty string. */
export function credentialIn(headers: HeaderSource): string {
  for (const name of KEY_HEADERS) {
    const value = headers.get(name);
    if (value != null) return value;
  }
  return '';
}

/** Whether a name holds the key, or is the end of it. */
export function echoes(name: string | undefined, credential: string): boolean {
  const key = credential.slice(credential.lastIndexOf(' ') + 1);
  if (name === undefined || Math.min(name.length, key.length) < MIN_KEY_LENGTH) return false;
  return name.length < key.length ? key.endsWith(name) : name.includes(key);
}

export function dropEchoedKey(answer: Answer, url: string, headers: HeaderSource): void {
  const credential = credentialIn(headers) || (KEY_IN_QUERY.exec(url)?.[1] ?? '');
  if (echoes(answer.responseId, credential)) answer.responseId = undefined;
  if (echoes(answer.responseModel, credential)) answer.responseModel = undefined;
  if (answer.finishReasons?.some((reason) => echoes(reason, credential))) answer.finishReasons = undefined;
}
