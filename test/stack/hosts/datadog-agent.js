import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const SWITCHED_OFF = [
  'DD_INSTRUMENTATION_TELEMETRY_ENABLED',
  'DD_REMOTE_CONFIGURATION_ENABLED',
  'DD_CRASHTRACKING_ENABLED',
  'DD_FEATURE_FLAGS_ENABLED',
  'DD_RUNTIME_METRICS_ENABLED',
  'DD_PROFILING_ENABLED',
  'DD_LLMOBS_ENABLED',
  'DD_APPSEC_ENABLED',
  'DD_TRACE_STARTUP_LOGS',
];

/** Stands in for Datadog's agent. With its `env`, dd-trace sends traces here, and nothing anywhere else. */
export async function startAgent() {
  let received = '';
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    if (request.url.endsWith('/traces')) received += body.toString('latin1');
    response.end('{}');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  // Its openai plugin sends metrics to StatsD, which cannot be switched off alone.
  const statsd = createSocket('udp4').bind(0, '127.0.0.1');
  await once(statsd, 'listening');
  onTestFinished(() => void (server.close(), statsd.close()));
  return {
    env: {
      ...Object.fromEntries(SWITCHED_OFF.map((name) => [name, 'false'])),
      DD_TRACE_AGENT_URL: `http://127.0.0.1:${server.address().port}`,
      DD_DOGSTATSD_HOST: '127.0.0.1',
      DD_DOGSTATSD_PORT: String(statsd.address().port),
    },
    /** How many spans of each name came. In MessagePack, a short string is its length plus 0xa0, and then its text. */
    spans() {
      const counts = {};
      for (const { index, 0: key } of received.matchAll(/\xa4name[\xa1-\xbf]/g)) {
        const start = index + key.length;
        const name = received.slice(start, start + key.charCodeAt(key.length - 1) - 0xa0);
        counts[name] = (counts[name] ?? 0) + 1;
      }
      return counts;
    },
  };
}
