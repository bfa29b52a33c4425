import type { Readable } from 'node:stream';
import type { Passage } from '../../tracking/gate.js';

export function isNodeStream(body: unknown): body is Readable {
  return typeof (body as Readable | undefined)?.pipe === 'function';
}

/** Makes a cut body fail once its reader has had all that came, ahead of its quiet end or in place of its plain error. */
export function failWhenCut(body: Readable, passage: Passage): void {
  const emit = body.emit.bind(body) as (event: string | symbol, ...args: unknown[]) => boolean;
  let thrown = false;
  body.emit = (event: string | symbol, ...args: unknown[]) => {
    // An HTTP/2 stream whose connection is lost only closes.
    const ending = event === 'end' || event === 'error' || event === 'close';
    // With no listener, an error would end the process or be dropped, and the reader would wait for ever.
    const error = ending && !thrown && body.listenerCount('error') > 0 ? passage.streamError(args[0]) : undefined;
    if (!error) return emit(event, ...args);
    thrown = true;
    emit('error', error);
    // Node frees the connection when it hears of the end.
    return event === 'error' || emit(event, ...args);
  };
}

/** Stands for the error of a client that makes its own out of our sight. */
export function statusError(status: number | undefined, headers: unknown): Error {
  const error = Object.assign(new Error(`The provider answered with status ${status}.`), { status });
  return Object.defineProperty(error, 'headers', { value: headers });
}
