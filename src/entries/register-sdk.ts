// The preload for an app with no OpenTelemetry set-up of its own: a global NodeSDK that traces tool requests too.
import { recognise } from '../providers/routes.js';
import { OUTPUT } from '../telemetry/identity.js';
import { startGlobalSdk } from '../telemetry/sdk/global-sdk.js';
import { forwardsToMainThread } from '../telemetry/threads.js';
import { startRuntime } from './runtime.js';

/** An output that stays for good, by which another copy of the package knows that the SDK is running. */
const SDK_STARTED = `${OUTPUT} SDK`;

const runtime = startRuntime();
if (runtime && !forwardsToMainThread() && !runtime.hasOutput(SDK_STARTED)) {
  runtime.setOutput(SDK_STARTED, { write() {} });
  runtime.setOutput(
    OUTPUT,
    startGlobalSdk(runtime, (url) => recognise(url) !== undefined),
  );
}
