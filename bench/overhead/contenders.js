import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { PEERS } from '../support/peers.js';

export const preloadUrl = (name) => pathToFileURL(join(PEERS, 'preloads', `${name}.js`)).href;

const peer = (name, title, library, spans) => ({
  title,
  library,
  preload: preloadUrl(name),
  api: preloadUrl(name),
  spans,
});

/** `spans` is how many each kind of operation must bring to the sink. `api` is the module with `flush` and `step`. */
export const CONTENDERS = {
  bare: { title: 'Bare', api: preloadUrl('bare'), spans: {} },
  ratewatch: {
    title: 'ratewatch',
    preload: import.meta.resolve('ratewatch/register'),
    api: import.meta.resolve('ratewatch'),
    spans: { call: 2, callInMemory: 2, scope: 1 },
  },
  otel: peer('otel', 'OTel + undici', '@opentelemetry/instrumentation-openai', {
    call: 2,
    callInMemory: 1,
    request: 1,
    scope: 1,
  }),
  traceloop: peer('traceloop', 'Traceloop', '@traceloop/instrumentation-openai', {
    call: 1,
    callInMemory: 1,
    scope: 1,
  }),
  arize: peer('arize', 'Arize', '@arizeai/openinference-instrumentation-openai', {
    call: 1,
    callInMemory: 1,
    scope: 1,
  }),
  sentry: peer('sentry', 'Sentry', '@sentry/node', { call: 2, callInMemory: 1, request: 1, scope: 1 }),
};
