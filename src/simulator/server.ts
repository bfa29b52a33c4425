import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createHttp2Server, type Http2ServerRequest, type Http2ServerResponse } from 'node:http2';
import type { AddressInfo, Server, Socket } from 'node:net';
import { Connection } from './connection.js';
import { serve, type World } from './exchange.js';
import { BadRequest, findRoute, readRequest } from './request.js';
import { complaintPlan } from './response.js';

const HOST = '127.0.0.1';
const MAX_BODY_BYTES = 128 * 2 ** 20;
/** Room for thousands of clients that connect at once. */
const BACKLOG = 8192;

type Incoming = IncomingMessage | Http2ServerRequest;

function readBody(incoming: Incoming): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    incoming.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_BODY_BYTES) chunks.push(chunk);
    });
    incoming.on('error', reject);
    incoming.on('end', () => {
      if (size <= MAX_BODY_BYTES) resolve(Buffer.concat(chunks).toString());
      else reject(new BadRequest(413, `The body is over ${MAX_BODY_BYTES} bytes.`));
    });
  });
}

async function listen(server: Server, port: number, sockets: Set<Socket>): Promise<string> {
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.setNoDelay().once('close', () => sockets.delete(socket));
  });
  await once(server.listen({ host: HOST, port, backlog: BACKLOG }), 'listening');
  return `http://${HOST}:${(server.address() as AddressInfo).port}`;
}

/** Opens a port for HTTP/1.1 and one for cleartext HTTP/2. Both serve every format. */
export async function openServers(world: World, port: number) {
  let lastId = 0;

  async function handle(incoming: Incoming, response: ServerResponse | Http2ServerResponse): Promise<void> {
    const connection = new Connection(response);
    try {
      const { method, url: path = '', headers } = incoming;
      const rawBody = await readBody(incoming);
      const [format, route] = findRoute(method, path, headers);
      const arrival = { id: ++lastId, at: world.now(), path, headers, rawBody };
      await serve(world, format, readRequest(arrival, format, route, world.countTokens), connection);
    } catch (error) {
      if (connection.closed) return;
      if (response.headersSent) return connection.reset();
      const plan =
        error instanceof BadRequest ? complaintPlan(error.status, error.message) : complaintPlan(400, String(error));
      connection.open(plan.status, plan.headers);
      connection.end(plan.body);
    }
  }

  const sockets = new Set<Socket>();
  // Idle connections stay open, since closing one as a client reuses it would be a fault that nobody scripted.
  const http1 = createServer({ keepAliveTimeout: 0, requestTimeout: 0 }, handle);
  const http2 = createHttp2Server(handle);
  const url = await listen(http1, port, sockets);
  const http2Url = await listen(http2, 0, sockets);

  async function close(): Promise<void> {
    const closed = [http1, http2].map((server) => new Promise((resolve) => server.close(resolve)));
    for (const socket of sockets) socket.destroy();
    await Promise.all(closed);
  }
  return { url, http2Url, close };
}
