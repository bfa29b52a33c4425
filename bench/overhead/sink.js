import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { decodeProtobuf } from '#support/otlp-schema.js';

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

function otlpSpans(body) {
  const { resourceSpans = [] } = decodeProtobuf('traces', body);
  return sum(resourceSpans.flatMap((group) => group.scopeSpans).map((scope) => scope.spans.length));
}

/** After its first line, a Sentry envelope has two lines for each item: a header and a payload. */
function sentrySpans(body) {
  const itemHeaders = body
    .toString()
    .split('\n')
    .filter((_line, index) => index % 2 === 1);
  return sum(
    itemHeaders.map((line) => JSON.parse(line || '{}')).map((item) => (item.type === 'span' ? item.item_count : 0)),
  );
}

function spansIn({ path, gzipped, body }) {
  const bytes = gzipped ? gunzipSync(body) : body;
  if (path.includes('/envelope/')) return sentrySpans(bytes);
  return path === '/v1/traces' ? otlpSpans(bytes) : 0;
}

/** Accepts OTLP and Sentry exports, and any other request. It decodes nothing until asked, to leave the cores to the app. */
export async function startSink() {
  const received = [];
  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const body = await buffer(request).catch(() => undefined);
    if (body?.length)
      received.push({ path: request.url, gzipped: request.headers['content-encoding'] === 'gzip', body });
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    host: `127.0.0.1:${server.address().port}`,
    /** The spans that have come since this was last called. */
    takeSpanCount: () => sum(received.splice(0).map(spansIn)),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
