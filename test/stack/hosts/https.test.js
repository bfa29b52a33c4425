import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { ANSWER, IMPORT, setUpHost } from '../../hosts/support.js';
import { scratchFolder } from '../../support/run-app.js';
import { run } from './packing.js';

/** One for each transport: the global fetch, the undici package, node:https and node:http2. */
const CLIENTS = ['openai', 'undici', 'axios', 'bedrock'];

const APP = {
  'app.mjs': `
    import { connect } from '#support/clients.js';
    const codeOf = (error) => (error.cause ? codeOf(error.cause) : error.code);
    for (const name of ${JSON.stringify(CLIENTS)}) {
      const client = await connect(name, { urls: JSON.parse(process.env.URLS), maxRetries: 0 });
      for (const stream of [false, true]) console.log(await client.ask({ prompt: name, stream }).catch(codeOf));
    }`,
};

/** Puts TLS, with a new self-signed certificate, before the simulator and the sink. */
async function setUpTls() {
  const [host, folder] = [await setUpHost(), scratchFolder()];
  const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  await run(folder, 'openssl', ...request.split(' '), '-keyout', 'key.pem', '-out', 'cert.pem');
  const [key, cert] = ['key.pem', 'cert.pem'].map((file) => readFileSync(join(folder, file)));

  async function secured(url, protocol = 'http/1.1') {
    const { port, pathname } = new URL(url);
    const relay = (socket) => pipeline(socket, connect(port, '127.0.0.1'), socket, () => {});
    const server = createServer({ key, cert, ALPNProtocols: [protocol] }, relay).listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => void server.close());
    return `https://127.0.0.1:${server.address().port}${pathname.replace(/\/$/, '')}`;
  }
  const { openai, bedrock } = host.simulator.urls;
  const URLS = JSON.stringify({ openai: await secured(openai), bedrock: await secured(bedrock, 'h2') });
  const outcomes = () => host.sink.spans.flatMap((span) => span.attributes['ratewatch.call.outcome'] ?? []);
  const compare = (env) => host.compare(APP, { nodeArgs: IMPORT, env: { URLS, ...env } }, { env: { URLS, ...env } });
  return { sink: host.sink, certificate: join(folder, 'cert.pem'), secured, compare, outcomes };
}

test('a certificate that the app trusts serves every transport, and the export too', async () => {
  const { sink, certificate, secured, compare, outcomes } = await setUpTls();
  const app = await compare({ NODE_EXTRA_CA_CERTS: certificate, OTEL_EXPORTER_OTLP_ENDPOINT: await secured(sink.url) });
  expect(app.stdout).toBe(`${ANSWER}\n`.repeat(2 * CLIENTS.length));
  expect(outcomes()).toEqual(Array(2 * CLIENTS.length).fill('ok'));
  expect(sink.total('ratewatch.tokens')).toBe(15 * 2 * CLIENTS.length);
});

test('one that it does not trust is refused as before, and recorded as a connection error', async () => {
  const { sink, compare, outcomes } = await setUpTls();
  expect((await compare()).stdout).toBe('DEPTH_ZERO_SELF_SIGNED_CERT\n'.repeat(2 * CLIENTS.length));
  expect(outcomes()).toEqual(Array(2 * CLIENTS.length).fill('connection_error'));
  const codes = sink.spansNamed('POST').map((span) => span.attributes['ratewatch.error.code']);
  expect(new Set(codes)).toEqual(new Set(['DEPTH_ZERO_SELF_SIGNED_CERT']));
});
