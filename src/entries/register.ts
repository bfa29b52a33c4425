// The preload. It registers nothing with OpenTelemetry: spans and metrics are made and sent in a worker thread.
import { OUTPUT } from '../telemetry/identity.js';
import { WorkerLink } from '../telemetry/worker-link.js';
import { startRuntime } from './runtime.js';

const runtime = startRuntime();
if (runtime && !runtime.hasOutput(OUTPUT)) {
  const link = new WorkerLink(runtime, { makesSpans: true });
  runtime.setOutput(OUTPUT, { prepare: () => link.prepare(), write: (event) => link.write(event) });
}
