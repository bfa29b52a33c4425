// Reads thrown values. Only names and codes leave here: a message may quote a prompt or a key.
import type { Failure } from '../events/outcomes.js';

interface ErrorLike {
  name?: unknown;
  code?: unknown;
  type?: unknown;
  cause?: unknown;
  lastError?: unknown;
  config?: { signal?: { reason?: unknown } };
  status?: unknown;
  statusCode?: unknown;
  $metadata?: { httpStatusCode?: unknown };
}

const MAX_CAUSES = 8;
// ECONNABORTED is axios's code for a timeout.
const TIMEOUT = /time_?d?_?out|ECONNABORTED/i;
// ERR_HTTP2_STREAM_CANCEL is Node's code for a request whose connection could not be made.
const ABORT = /abort|(?<!HTTP2_STREAM_)cancel/i;
const CLASS_NAME = /^[A-Z]\w{0,63}$/;
const SYSTEM_CODE = /^(E[A-Z_]{2,20}|(ERR|UND_ERR)_[A-Z0-9_]{1,50}|[A-Z_]{0,30}(CERT|SIGNATURE)[A-Z_]{0,30})$/;

/** The error and those behind it, outermost first. */
export function causesOf(error: unknown): ErrorLike[] {
  const causes: ErrorLike[] = [];
  for (let next = error; typeof next === 'object' && next !== null && causes.length < MAX_CAUSES;) {
    const link: ErrorLike = next;
    causes.push(link);
    // axios gives every abort the same error, and keeps the signal in it.
    next = link.cause ?? link.lastError ?? (link.code === 'ERR_CANCELED' ? link.config?.signal?.reason : undefined);
  }
  return causes;
}

function isNamed(error: unknown, pattern: RegExp): boolean {
  // A signal may be aborted with a bare string, as Cohere's timer does.
  if (typeof error === 'string') return pattern.test(error);
  return causesOf(error).some((link) =>
    [link.name, link.constructor?.name, link.code, link.type].some((id) => typeof id === 'string' && pattern.test(id)),
  );
}

export function isTimeout(error: unknown): boolean {
  return isNamed(error, TIMEOUT);
}

export function isAbort(error: unknown): boolean {
  return isNamed(error, ABORT) && !isTimeout(error);
}

export function statusOf(error: unknown): number | undefined {
  return causesOf(error)
    .map((link) => link.status ?? link.statusCode ?? link.$metadata?.httpStatusCode)
    .find((status) => typeof status === 'number');
}

export function errorTypeOf(error: unknown): string {
  const name = causesOf(error)[0]?.constructor?.name;
  return name !== undefined && CLASS_NAME.test(name) ? name : '_OTHER';
}

/** The failure that an error from the network amounts to. */
export function networkFailure(error: unknown): Failure {
  const code = causesOf(error)
    .map((link) => link.code)
    .findLast((value): value is string => typeof value === 'string' && SYSTEM_CODE.test(value));
  return { class: isTimeout(error) ? 'timeout' : 'connection_error', code };
}
