import type { HeaderSource } from './types.js';

/** What a request's headers say about the library that sent it. */
export interface Client {
  /** How many attempts came before this one, where the library says. */
  retryCount?: number;
  /** The same for all attempts of one call. */
  invocationId?: string;
  /** Whether the library has used up its attempts, where it says. */
  lastAttempt?: boolean;
  retriesByItself: boolean;
}

/** These retry above the provider's SDK, whose own count then stays at 0. */
const FRAMEWORK = /langchain|(?:^|\s)ai(?:\/|-sdk)/i;
const RETRYING_SDK = /cohere/i;
const AWS_ATTEMPT = /attempt=(\d{1,4})(?:.{0,40}?max=(\d{1,4}))?/;
const SMALL_COUNT = /^\d{1,4}$/;

function awsClient(invocationId: string, headers: HeaderSource): Client {
  const client: Client = { invocationId: invocationId.slice(0, 64), retriesByItself: true };
  const [, attempt, max] = AWS_ATTEMPT.exec(headers.get('amz-sdk-request') ?? '') ?? [];
  if (attempt) client.retryCount = Math.max(0, Number(attempt) - 1);
  if (max) client.lastAttempt = Number(attempt) >= Number(max);
  return client;
}

/** In Google's SDK only the Interactions client retries by default, and only it says what it accepts. */
function isGoogleInteractions(userAgent: string, headers: HeaderSource): boolean {
  return userAgent.includes('google-genai-sdk') && (headers.get('accept') ?? '*/*') !== '*/*';
}

export function readClient(headers: HeaderSource): Client {
  const invocationId = headers.get('amz-sdk-invocation-id');
  if (invocationId) return awsClient(invocationId, headers);
  const userAgent = headers.get('user-agent') ?? '';
  if (FRAMEWORK.test(userAgent)) return { retriesByItself: true };
  const count = headers.get('x-stainless-retry-count');
  if (count && SMALL_COUNT.test(count)) return { retryCount: Number(count), retriesByItself: true };
  return { retriesByItself: RETRYING_SDK.test(userAgent) || isGoogleInteractions(userAgent, headers) };
}
