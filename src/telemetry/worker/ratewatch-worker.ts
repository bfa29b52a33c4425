// The export worker's first file. The rest is imported inside a `try`, so that the app's thread, which may be blocked
// at exit, learns at once of a failure to load.
import { CANNOT_LOAD, DIED, PROGRESS, READY, setProgress, type Message, type WorkerSetup } from '../handover.js';

const { parentPort, workerData } = process.getBuiltinModule('node:worker_threads');
const setup = workerData as WorkerSetup;
const { shared } = setup;

try {
  const { startExport } = await import('./export.js');
  const exporting = await startExport(setup);
  process.on('exit', () => setProgress(shared, DIED));
  parentPort?.on('message', async (message: Message) => {
    if ('cells' in message) return exporting.take(message);
    await exporting.flush(message.isLast);
    setProgress(shared, Math.max(message.ticket, Atomics.load(shared, PROGRESS)));
  });
  setProgress(shared, READY);
} catch {
  setProgress(shared, CANNOT_LOAD);
}
