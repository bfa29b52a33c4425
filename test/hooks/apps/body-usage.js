// Sends and reads by every means that fetch, node:http and node:http2 offer, and prints all that it can observe.
import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:http2';
import { Duplex, Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { step } from 'ratewatch';
import undici from 'undici';

const urls = JSON.parse(process.argv[3]);
const url = `${urls.openai}/chat/completions`;
const json = (content, stream = true) =>
  JSON.stringify({
    model: 'm',
    stream,
    ...(stream && { stream_options: { include_usage: true } }),
    messages: [{ role: 'user', content }],
  });
const init = (content = 'fine', stream) => ({ method: 'POST', body: json(content, stream) });
const post = (...args) => fetch(url, init(...args));
const words = (body) =>
  [
    ...Buffer.from(body)
      .toString()
      .matchAll(/"content":"([^"]*)"/g),
  ]
    .map((match) => match[1])
    .join('');
const all = (response) => response.text().then(words);
const fromBody = (use) => async () => words(await use((await post()).body));

async function drain(reader, view = () => undefined) {
  const chunks = [];
  for (let result; !(result = await reader.read(view())).done;) chunks.push(result.value);
  return Buffer.concat(chunks);
}

async function overHttp(write, options) {
  const outgoing = request(url, { method: 'POST', ...options });
  write(outgoing);
  return buffer((await once(outgoing, 'response'))[0]);
}

const USES = {
  'a URL object': () => fetch(new URL(url), init()).then(all),
  'a Request': () => fetch(new Request(url, init())).then(all),
  'a Request and options': async () => {
    const sent = new Request(url, init());
    return [await fetch(sent, { headers: [['X-More', '1']] }).then(all), sent.bodyUsed];
  },
  'a lower-case method': () => fetch(url, { ...init(), method: 'post' }).then(all),
  'a Buffer': () => fetch(url, { method: 'POST', body: Buffer.from(json('fine')) }).then(all),
  'a Blob, whose model we cannot see': () => fetch(url, { method: 'POST', body: new Blob([json('fine')]) }).then(all),
  'a streamed request': () =>
    fetch(url, { method: 'POST', body: new Blob([json('fine')]).stream(), duplex: 'half' }).then(all),
  json: async () => (await (await post('fine', false)).json()).choices,
  arrayBuffer: async () => words(await (await post()).arrayBuffer()),
  blob: async () => all(await (await post()).blob()),
  clone: () => post().then((response) => Promise.all([all(response.clone()), all(response)])),
  'a clone left unread': () => post().then((response) => (response.clone(), all(response))),
  'a second read': () => post().then(async (response) => (await response.text(), response.text())),
  'its looks': () =>
    post().then(async (it) => [
      Object.keys(it),
      Object.keys(it.body),
      it.body.locked,
      it.type,
      it.url === url,
      await all(it),
      it.body.locked,
    ]),
  getReader: fromBody((body) => drain(body.getReader())),
  'a BYOB reader': fromBody((body) => drain(body.getReader({ mode: 'byob' }), () => new Uint8Array(100))),
  'two readers in turn': fromBody(async (body) => {
    const first = body.getReader();
    const { value } = await first.read();
    first.releaseLock();
    return Buffer.concat([value, await buffer(body)]);
  }),
  'for await': fromBody(buffer),
  values: fromBody((body) => buffer(body.values({ preventCancel: true }))),
  pipeThrough: fromBody((body) => text(body.pipeThrough(new TextDecoderStream()))),
  pipeTo: fromBody(async (body) => {
    const chunks = [];
    await body.pipeTo(new WritableStream({ write: (chunk) => void chunks.push(chunk) }));
    console.log('locked', body.locked);
    return Buffer.concat(chunks);
  }),
  'a pipe that is refused': fromBody((body) => body.pipeTo({}).catch(() => buffer(body))),
  'a tee with one half cancelled': fromBody((body) => {
    const [left, right] = body.tee();
    left.cancel();
    return buffer(right);
  }),
  'a new Response': fromBody((body) => new Response(body).text()),
  'a clone of a new Response': fromBody((body) => new Response(body).clone().text()),
  'a clone of a clone': () => post().then((response) => all(response.clone().clone())),
  "a clone of undici's": () => undici.fetch(url, init()).then((response) => all(response.clone())),
  'a Node stream': fromBody((body) => buffer(Readable.fromWeb(body)).finally(() => console.log('locked', body.locked))),
  'a Node stream that is refused': fromBody(async (body) => {
    try {
      Readable.fromWeb(body, { encoding: 'none' });
    } catch (error) {
      console.log(error.code);
    }
    return buffer(body);
  }),
  'a Node duplex': fromBody((readable) => buffer(Duplex.fromWeb({ readable, writable: new WritableStream() }))),
  'a Node duplex from anything': fromBody((body) => buffer(Duplex.from(body))),
  'gzip over fetch': () => post('gzip').then(all),
  'http, in pieces': () =>
    overHttp((it) => it.write(json('fine').slice(0, 9), () => it.end(Buffer.from(json('fine').slice(9))))).then(words),
  'http, piped': () => overHttp((it) => Readable.from([json('fine')]).pipe(it)).then(words),
  'http, gzip': () =>
    overHttp((it) => it.end(json('gzip')), { headers: { 'accept-encoding': 'gzip' } })
      .then(gunzipSync)
      .then(words),
  http2: async () => {
    const session = connect(urls.bedrock);
    const stream = session.request({ ':method': 'POST', ':path': new URL(url).pathname });
    return text(stream.end(json('fine')))
      .then(words)
      .finally(() => session.close());
  },
};

const NOT_CALLS = {
  'a bad URL': () => fetch('/v1/chat/completions', init()),
  'a bad option': () => fetch(url, { method: 'POST', body: new Blob(['x']).stream() }),
  'a GET': async () => (await fetch(url)).status,
  'a message to a person': async () =>
    (await fetch(`${urls.openai}/messages`, { method: 'POST', body: '{"to":"me","text":"hi"}' })).status,
  'the looks of fetch': async () => [fetch.name, fetch.length, Object.keys(fetch), Object.keys(globalThis)],
};

for (const [kind, uses] of Object.entries({ call: USES, other: NOT_CALLS })) {
  for (const [name, use] of Object.entries(uses)) {
    const result = await step(`${kind}: ${name}`, () => use().catch((error) => [error.name, error.message]));
    console.log(name, JSON.stringify(result));
  }
}
