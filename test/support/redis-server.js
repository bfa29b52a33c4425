import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

function whenReady(child) {
  return new Promise((resolve, reject) => {
    let log = '';
    child.stdout.setEncoding('utf8').on('data', (chunk) => {
      log += chunk;
      if (log.includes('Ready to accept connections')) resolve();
    });
    child.on('error', reject).on('close', () => reject(new Error(`redis-server did not start:\n${log}`)));
  });
}

/**
 * Starts a real redis-server on a free loopback port. With `persist`, every write is on disk before it is answered;
 * without, a restart forgets everything. It needs no test runner, so benchmarks use it too. Call `stop()` when done.
 */
export async function startRedis({ persist = false, password, args = [] } = {}) {
  const port = await freePort();
  const folder = mkdtempSync(join(tmpdir(), 'ratewatch-redis-'));
  const settings = {
    bind: '127.0.0.1',
    port,
    dir: folder,
    save: '',
    ...(persist && { appendonly: 'yes', appendfsync: 'always' }),
    ...(password && { requirepass: password }),
  };
  const flags = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  let child;
  const killAtExit = () => child.kill('SIGKILL');
  process.on('exit', killAtExit);

  const server = {
    port,
    url: `redis://${password ? `:${encodeURIComponent(password)}@` : ''}127.0.0.1:${port}`,
    /** Starts it again after `kill()`, on the same port and files. */
    async start() {
      child = spawn('redis-server', [...flags, ...args], { stdio: ['ignore', 'pipe', 'inherit'] });
      await whenReady(child);
    },
    async kill() {
      if (child.kill('SIGKILL')) await once(child, 'close');
    },
    async restart() {
      await server.kill();
      await server.start();
    },
    /** Stops answering while its sockets stay open, as a lost network does. */
    freeze: () => child.kill('SIGSTOP'),
    thaw: () => child.kill('SIGCONT'),
    async stop() {
      await server.kill();
      process.off('exit', killAtExit);
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await server.start();
  return server;
}
