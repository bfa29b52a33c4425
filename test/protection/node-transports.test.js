import { expect, test } from 'vitest';
import { simulatorForTest } from '../support/simulator.js';
import { runProtected } from './protected-app.js';

// Under protection these requests are relayed. An app must not be able to tell, so the same one is run both ways.
const APP = `
  const [http, http2, { Readable }, { text }] = await Promise.all(
    ['http', 'http2', 'stream', 'stream/consumers'].map((name) => import('node:' + name)));
  const body = (content) => JSON.stringify({ model: 'm', messages: [{ role: 'user', content }] });
  const post = (options, act) => new Promise((resolve) => {
    const seen = [];
    const request = http.request(urls.openai + '/chat/completions', { method: 'POST', ...options });
    let read;
    request.on('response', (response) => (read = text(response).then((all) => seen.push(response.statusCode, all.includes('Hello')))));
    request.on('timeout', () => (seen.push('timeout'), request.destroy(new RangeError())));
    request.on('error', (error) => seen.push(error.code ?? error.name));
    request.on('close', async () => (await read, resolve(seen)));
    act(request);
  });
  const session = http2.connect(urls.bedrock);
  const post2 = (content, act = () => {}) => new Promise((resolve) => {
    const seen = [];
    const stream = session.request({ ':method': 'POST', ':path': '/v1/chat/completions' });
    let all = '';
    stream.on('response', (headers) => seen.push(headers[':status'])).on('data', (chunk) => (all += chunk));
    stream.on('close', () => resolve([...seen, all.includes('Hello')]));
    stream.end(body(content));
    act(stream);
  });
  const large = body('piped ' + 'é'.repeat(200_000));
  const outcomes = {
    plain: await post({ auth: 'user:secret', headers: { 'X-Team': ['a', 'b'] } }, (request) => request.end(body('plain'))),
    piped: await post({ agent: false }, (request) => Readable.from(large.match(/.{1,9999}/g)).pipe(request)),
    invalid: await post({}, (request) => request.end(body('invalid'))),
    foreign: await post({}, (request) => request.end('{"not":"a prompt"}')),
    idle: await post({ timeout: 100 }, (request) => request.end(body('hang'))),
    idleLater: await post({}, (request) => request.setTimeout(100).end(body('hang'))),
    aborted: await post({ signal: AbortSignal.timeout(100) }, (request) => request.end(body('hang'))),
    dropped: await post({}, (request) => request.destroy()),
    plain2: await post2('second'),
    idle2: await post2('hang', (stream) => stream.setTimeout(100, () => stream.close(http2.constants.NGHTTP2_CANCEL))),
  };
  session.close();
  return outcomes;`;

test('a request made with node:http or node:http2 behaves as it does unprotected', async () => {
  const [bare, guarded] = await Promise.all(
    [false, true].map(async (protect) => {
      const simulator = await simulatorForTest();
      simulator.script('hang', { hang: true, times: Infinity });
      simulator.script('invalid', { status: 400 });
      const { result } = await runProtected(simulator, { protect }, APP);
      const [{ headers }, { rawBody }] = simulator.requests;
      return { result, rawBody, headers: { ...headers, host: undefined } };
    }),
  );
  expect(bare.result).toMatchObject({ piped: [200, true], idle: ['timeout', 'RangeError'], plain2: [200, true] });
  expect(guarded).toEqual(bare);
});
