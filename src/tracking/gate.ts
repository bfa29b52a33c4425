// All that the hooks and tracking know of protection. While only watching, there is no gate and no passage.
import type { ClientHttp2Session, ClientHttp2Stream, OutgoingHttpHeaders } from 'node:http2';
import type { AttemptEvent } from '../events/events.js';
import type { Answer, HeaderSource } from '../providers/types.js';
import type { Attempt, RequestBody } from './attempt.js';

/** Protection's interest in one attempt. */
export interface Passage {
  /** It has let a request through that has no response yet, so the layers below must not hold that request again. */
  readonly open: boolean;
  /** The model that the app asked for, which a fallback may have replaced. */
  readonly askedModel?: string;
  /** When the app made the call. */
  readonly askedAt?: number;
  sent(attempt: Attempt): void;
  responded(status: number, headers: HeaderSource): void;
  ended(event: AttemptEvent, answer: Answer): void;
  /** What to throw to the reader of a stream that has just ended, or broken with `cause`, if anything. */
  streamError(cause?: unknown): Error | undefined;
}

export type Fetch = (this: unknown, input: string | URL | Request, init?: RequestInit) => Promise<Response>;
export type OpenStream = (headers: OutgoingHttpHeaders) => ClientHttp2Stream;

export interface Gate {
  /** Puts the gate before a `fetch`. With `beforeTimer`, the client's own timer starts inside each call of it. */
  fetch(send: Fetch, beforeTimer?: AbortController): Fetch;
  /** Puts the gate between the retries and the signing of an AWS client. */
  awsClient(client: object): void;
  /** Puts the gate before the agents of `node:http`. Gives the undo. */
  httpAgents(): () => void;
  /** Gives a stream that stands in for the real one, if the request is for the gate. */
  http2(
    session: ClientHttp2Session,
    origin: string,
    headers: OutgoingHttpHeaders,
    open: OpenStream,
  ): ClientHttp2Stream | undefined;
}

/** Looks on at an attempt without holding it. */
export type Shadow = (attempt: Attempt, body: RequestBody) => Passage | undefined;

export let gate: Gate | undefined;
export let shadow: Shadow | undefined;

export function setProtection(protection?: { gate?: Gate; shadow?: Shadow }): void {
  gate = protection?.gate;
  shadow = protection?.shadow;
}
