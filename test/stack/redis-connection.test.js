import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { inspect } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { RedisConnection } from '../../dist/store/redis-connection.js';
import { startRedis } from '../support/redis-server.js';
import { runApp } from '../support/run-app.js';

const MODULE = new URL('../../dist/store/redis-connection.js', import.meta.url).href;
const ping = (connection, options) => connection.run((redis) => redis.ping(), options);

async function redisServer(options) {
  const server = await startRedis(options);
  onTestFinished(server.stop);
  return server;
}

test('runs scripts, fails while the server is away, and carries on when it is back', async () => {
  const server = await redisServer({ password: 'p@ss/word' });
  const connection = new RedisConnection(server.url);
  const echo = () => connection.script('return {KEYS[1], ARGV[1]}', ['key'], ['value']);
  expect(await echo()).toEqual(['key', 'value']);
  await server.kill();
  await expect(echo()).rejects.toMatchObject({ name: 'StoreError', transient: true });
  await expect(echo()).rejects.toThrow('ECONNREFUSED');
  await server.start();
  expect(await echo()).toEqual(['key', 'value']);
});

test('gives up on a server that has stopped answering', async () => {
  const server = await redisServer();
  const connection = new RedisConnection(server.url);
  await ping(connection);
  server.freeze();
  await expect(ping(connection, { timeoutMs: 50 })).rejects.toThrow('no answer in 50 ms');
  server.thaw();
  expect(await ping(connection)).toBe('PONG');
});

test('keeps a process alive for a command and no longer, with the server up or down', async () => {
  const server = await redisServer();
  const source = `
    import { RedisConnection } from '${MODULE}';
    new RedisConnection('${server.url}').run((redis) => redis.blpop('none', 0.2)).then(console.log, (e) => console.log(e.name));`;
  expect(await runApp({ source, preload: null })).toMatchObject({ code: 0, stdout: 'null\n', stderr: '' });
  await server.kill();
  expect(await runApp({ source, preload: null })).toMatchObject({ code: 0, stdout: 'StoreError\n', stderr: '' });
});

test('never shows a password, and refuses a database that does not exist', async () => {
  const { port } = await redisServer({ password: 'right' });
  const connection = new RedisConnection(`redis://default:hunter2@127.0.0.1:${port}/1`);
  const error = await ping(connection).catch((thrown) => thrown);
  expect(error).toMatchObject({ transient: false, message: expect.stringContaining('WRONGPASS') });
  expect(inspect([error, connection], { depth: null })).not.toContain('hunter2');
  expect(connection.label).toBe(`redis://127.0.0.1:${port}/1`);
  expect(() => new RedisConnection(`redis://:hunter/2@127.0.0.1:${port}`)).toThrow(/^(?!.*hunter).*Percent-encode/);
  await expect(ping(new RedisConnection(`redis://:right@127.0.0.1:${port}/99`))).rejects.toThrow('out of range');
});

test('connects anew after a connection that was accepted and never answered', async () => {
  const { port } = await redisServer({ password: 'right' });
  const sockets = [];
  // As a load balancer does, whose server has gone.
  const proxy = createServer((socket) => {
    socket.on('error', () => {});
    if (sockets.push(socket) > 1) socket.pipe(connect(port, '127.0.0.1').on('error', () => {})).pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => (proxy.close(), sockets.forEach((socket) => socket.destroy())));
  const connection = new RedisConnection(`redis://:right@127.0.0.1:${proxy.address().port}`);
  await expect(ping(connection, { timeoutMs: 500 })).rejects.toThrow('no answer');
  await vi.waitFor(async () => expect(await ping(connection, { timeoutMs: 500 })).toBe('PONG'), { timeout: 15_000 });
});
