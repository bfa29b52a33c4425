import type { ClientHttp2Session, ClientHttp2Stream, IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http2';
import { guarded } from '../../platform/guard.js';
import { isObject } from '../../providers/json/values.js';
import { recognise } from '../../providers/routes.js';
import { Attempt } from '../../tracking/attempt.js';
import { gate, type OpenStream } from '../../tracking/gate.js';
import { isAbort } from '../../tracking/thrown.js';
import { before, patch, type Undo } from '../patch.js';
import { BodyCollector } from './collector.js';
import { headerSource } from '../../providers/headers.js';
import { observeResponse } from './node-streams.js';

type Authority = string | { protocol?: string; host?: string };
type Connect = (authority: Authority, ...rest: unknown[]) => ClientHttp2Session;

/** Its requests are watched as `fetch` makes them. */
const isUndicis = (options: unknown) =>
  isObject(options) && 'createConnection' in options && 'peerMaxConcurrentStreams' in options;

export function hookHttp2(): Undo {
  const http2 = process.getBuiltinModule('node:http2') as unknown as { connect: Connect };
  const { syncBuiltinESMExports } = process.getBuiltinModule('node:module');
  const undo = patch(
    http2,
    'connect',
    (original) =>
      function (this: unknown, ...args) {
        const session = original.apply(this, args);
        if (!isUndicis(args[1])) watchSession(session, args[0]);
        return session;
      },
  );
  syncBuiltinESMExports();
  return undo;
}

const watchSession = guarded('the HTTP/2 hook', (session: ClientHttp2Session, authority: Authority) => {
  const { protocol = 'https:', host } = typeof authority === 'string' ? new URL(authority) : authority;
  patch(
    session,
    'request',
    (original) =>
      function (this: ClientHttp2Session, ...args) {
        const [headers, ...rest] = args;
        if (headers?.[':method'] !== 'POST') return original.apply(this, args);
        const origin = `${protocol}//${host}`;
        const open: OpenStream = (sent) => {
          const stream = original.call(this, sent, ...rest);
          watchStream(session, stream, origin, sent);
          return stream;
        };
        return gate?.http2(session, origin, headers, open) ?? open(headers);
      },
  );
});

const watchStream = guarded(
  'the HTTP/2 hook',
  (session: ClientHttp2Session, stream: ClientHttp2Stream, origin: string, headers: OutgoingHttpHeaders) => {
    const url = `${origin}${String(headers[':path'])}`;
    const route = recognise(url);
    if (!route) return;
    const attempt = new Attempt(route, url, headerSource(headers));
    const body = new BodyCollector();
    before(stream, 'write', (piece) => body.add(piece));
    before(stream, 'end', (piece) => {
      body.add(piece);
      attempt.sent(body.take());
    });

    let idleTimeout = false;
    before(stream, 'emit', (event, detail) => {
      if (event === 'timeout') idleTimeout = true;
      if (event !== 'response') return;
      const response = detail as IncomingHttpHeaders;
      observeResponse(attempt, Number(response[':status']), headerSource(response), stream);
    });

    // Node closes a stream by these same methods when the peer resets it or the connection is lost.
    const closing = (error: unknown) => {
      const byPeer = stream.closed || !session.socket?.writable || (error !== undefined && !isAbort(error));
      if (idleTimeout) attempt.end({ class: 'timeout' });
      else if (byPeer) attempt.failed(error);
      else attempt.stopped(error);
    };
    before(stream, 'close', () => closing(undefined));
    before(stream, 'destroy', (error) => closing(error ?? undefined));
  },
);
