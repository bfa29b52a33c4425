// A Next.js app with a route that works in an agent, and one that hands a model's stream straight to its client.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect } from 'vitest';
import { WORK, writeFiles } from '../../hosts/support.js';
import { startApp } from '../../support/run-app.js';
import { HOSTS, hostFolder } from './installed.js';

const NEXT = join(HOSTS, 'node_modules', 'next', 'dist', 'bin', 'next');

export const INSTRUMENTATION = `
  export async function register() {
    if (process.env.NEXT_RUNTIME === 'nodejs') await import('ratewatch/register');
  }`;

const ROUTES = {
  'app/work/route.js': `${WORK}
    export const POST = async (request) => new Response(await work(await request.text()));`,
  'app/relay/route.js': `
    export async function POST() {
      const body = JSON.stringify({ model: 'relayed', stream: true, messages: [{ role: 'user', content: 'relay' }] });
      return new Response((await fetch(process.env.BASE_URL + '/chat/completions', { method: 'POST', body })).body);
    }`,
};

const next = (cwd, args, env) =>
  startApp({
    file: NEXT,
    args,
    cwd,
    preload: null,
    env: { NEXT_TELEMETRY_DISABLED: '1', NEXT_IGNORE_INCORRECT_LOCKFILE: '1', ...env },
  });

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Runs `next build`, and gives a function that runs `next start`. */
export async function buildNextApp({ external, files }) {
  const config = {
    serverExternalPackages: external,
    turbopack: { root: HOSTS },
    outputFileTracingRoot: HOSTS,
    // Otherwise a build asks the network about advisories.
    experimental: { agentUpgrade: false },
  };
  const cwd = writeFiles(hostFolder(), {
    ...ROUTES,
    ...files,
    'next.config.mjs': `export default ${JSON.stringify(config)};`,
  });
  const build = await next(cwd, ['build']).finished;
  expect(build.code, build.stdout + build.stderr).toBe(0);

  return async (env) => {
    const port = await freePort();
    const server = next(cwd, ['start', '--hostname', '127.0.0.1', '--port', String(port)], env);
    await server.printed('Ready');
    return {
      post: async (path, body) => (await fetch(`http://127.0.0.1:${port}${path}`, { method: 'POST', body })).text(),
      stop: () => (server.child.kill('SIGTERM'), server.finished),
    };
  };
}
