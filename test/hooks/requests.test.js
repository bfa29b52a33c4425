import { expect, test } from 'vitest';
import { runApp } from '../support/run-app.js';
import { simulatorForTest } from '../support/simulator.js';

async function run(source) {
  const simulator = await simulatorForTest();
  const app = await runApp({ source: `const urls = ${JSON.stringify(simulator.urls)};${source}` });
  expect(app.code, app.stderr).toBe(0);
  return { app, simulator };
}

test('a request is read as it was sent, though the app changes its object on the way', async () => {
  const { app, simulator } = await run(`
    import OpenAI from 'openai';
    const request = { model: 'first', max_tokens: 5, messages: [{ role: 'user', content: 'hello' }] };
    class Changing extends OpenAI {
      prepareRequest() { Object.assign(request, { model: 'second', max_tokens: 6 }); }
    }
    await new Changing({ baseURL: urls.openai, apiKey: 'key' }).chat.completions.create(request);`);
  expect(JSON.parse(simulator.requests[0].rawBody).model).toBe('first');
  expect(app.calls.map(({ call }) => [call.model, call.maxTokens])).toEqual([['first', 5]]);
});

test("a request's getter runs only as often as the SDK runs it", async () => {
  const { app, simulator } = await run(`
    import OpenAI from 'openai';
    let turn = 0;
    const request = { get model() { return 'model-' + turn++; }, messages: [{ role: 'user', content: 'hello' }] };
    const { completions } = new OpenAI({ baseURL: urls.openai, apiKey: 'key' }).chat;
    await completions.create(request);
    await completions.create(request);`);
  expect(simulator.requests.map(({ rawBody }) => JSON.parse(rawBody).model)).toEqual(['model-0', 'model-1']);
  expect(app.calls.map(({ call }) => call.model)).toEqual(['model-0', 'model-1']);
});

test.for(['globalThis', 'undici'])('the fetch of %s is recorded once over HTTP/2', async (owner) => {
  const { app, simulator } = await run(`
    import { connect } from 'node:net';
    // Each fetch takes only the agent of its own undici, and Node's shows itself only once it has been used.
    await fetch('data:,').then((response) => response.text());
    const NodeAgent = (globalThis[Symbol.for('undici.globalDispatcher.2')] ?? globalThis[Symbol.for('undici.globalDispatcher.1')]).constructor;
    const undici = await import('undici');
    const Agent = ${owner} === undici ? undici.Agent : NodeAgent;
    // Stands in for the word that TLS would give.
    const speakHttp2 = ({ hostname, port }, done) => {
      const socket = connect(port, hostname, () => done(null, Object.assign(socket, { alpnProtocol: 'h2' })));
    };
    const dispatcher = new Agent({ allowH2: true, connect: speakHttp2 });
    const body = JSON.stringify({ model: 'm', messages: [{ role: 'user', content: 'hello' }] });
    const ask = async () => (await ${owner}.fetch(urls.bedrock + '/v1/chat/completions', { method: 'POST', body, dispatcher })).json();
    await Promise.all([ask(), ask(), ask()]);
    await dispatcher.close();`);
  expect(simulator.requests.map(({ headers }) => headers[':method'])).toEqual(['POST', 'POST', 'POST']);
  expect(app.attempts.map(({ outcome }) => outcome)).toEqual(['ok', 'ok', 'ok']);
});

test('a clone is followed though the app has replaced Response', async () => {
  const { app } = await run(`
    globalThis.Response = class extends Response {};
    const response = await fetch(urls.openai + '/chat/completions', { method: 'POST', body: '{"model":"m","messages":[]}' });
    await response.clone().json();`);
  expect(app.calls.map(({ outcome }) => outcome)).toEqual(['ok']);
});

test('a stream that is read by a means that we cannot see is unread, and not abandoned', async () => {
  const { app } = await run(`
    import { text } from 'node:stream/consumers';
    const { body } = await fetch(urls.openai + '/chat/completions', { method: 'POST', body: '{"model":"m","messages":[],"stream":true}' });
    await text(structuredClone(body, { transfer: [body] }));
    process.exit();`);
  expect([app.calls.map(({ outcome }) => outcome), app.anomalies]).toEqual([['unread'], []]);
});

test('a call is recorded whatever type its key was given in', async () => {
  const { app } = await run(`
    const headers = new Map([['x-api-key', 123456789]]);
    await (await fetch(urls.openai + '/chat/completions', { method: 'POST', headers, body: '{"model":"m","messages":[]}' })).json();`);
  expect(app.calls.map(({ outcome }) => outcome)).toEqual(['ok']);
});

test('a key that the server echoes as an id, a model or a finish reason goes no further', async () => {
  const { app } = await run(`
    import { once } from 'node:events';
    import { createServer } from 'node:http';
    const key = 'marker_of_a_key';
    const choices = [{ message: { content: 'hello' }, finish_reason: key }];
    const server = createServer((_, response) => response.end(JSON.stringify({ id: 'id-' + key, model: key.slice(2), choices })));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const url = 'http://127.0.0.1:' + server.address().port + '/v1/chat/completions';
    const ask = async (query, headers) => (await fetch(url + query, { method: 'POST', headers, body: '{"model":"m","messages":[]}' })).json();
    await ask('', { authorization: 'Bearer ' + key });
    for (const name of ['x-api-key', 'api-key', 'x-goog-api-key']) await ask('', { [name]: key });
    await ask('?alt=json&key=' + key);
    const gateway = { authorization: 'Bearer of-the-gateway' };
    await ask('', { ...gateway, 'x-api-key': key });
    await ask('?api-key=' + key, gateway);
    server.close().closeAllConnections();`);
  expect(app.calls.map(({ outcome }) => outcome)).toEqual(Array(7).fill('ok'));
  expect(JSON.stringify(app.events)).not.toContain('of_a_key');
});
