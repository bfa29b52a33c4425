import * as Sentry from '@sentry/node';

const FLUSH_MS = 30_000;

Sentry.init({
  dsn: process.env.BENCH_SENTRY_DSN,
  tracesSampleRate: 1,
  dataCollection: { genAI: { inputs: false, outputs: false } },
});
process.once('beforeExit', () => Sentry.close(FLUSH_MS));

export const flush = () => Sentry.flush(FLUSH_MS);
export const step = (name, work) => Sentry.startSpan({ name }, work);
