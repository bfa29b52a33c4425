// A copy of the API ignores an SDK that an older copy registered. Our SDK needs 1.9, and an app may well have a later one.
import { dirname, resolve } from 'node:path';
import { guarded } from '../../platform/guard.js';
import { installed } from '../../platform/installed.js';
import { OTEL_REGISTRY } from '../../platform/otel-registry.js';
import { reportOnce } from '../../platform/terminal.js';

const PACKAGE = '@opentelemetry/api';
/** Up to here, whatever the API has added is optional for an SDK. */
const LAST_SERVED_MINOR = 10;

const minorOf = (version: string) => Number(/^1\.(\d+)\.\d+$/.exec(version)?.[1]);

/** Puts what has been registered under the version of the app's own API, which older copies accept too. */
export const serveNewerApi = guarded('the SDK set-up', () => {
  const registries = globalThis as { [OTEL_REGISTRY]?: { version: string } };
  const registry = registries[OTEL_REGISTRY];
  const version = (installed(PACKAGE, dirname(resolve(process.argv[1] ?? 'app'))) ?? installed(PACKAGE))?.version;
  if (!registry || !version || minorOf(version) <= minorOf(registry.version)) return;
  if (minorOf(version) <= LAST_SERVED_MINOR) registries[OTEL_REGISTRY] = { ...registry, version };
  else {
    reportOnce(
      PACKAGE,
      `${PACKAGE} ${version} is too new for ratewatch/register-sdk, so your own spans and metrics are not recorded. Use ratewatch/instrumentation with an SDK of your own.`,
    );
  }
});
