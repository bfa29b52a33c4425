import { onTestFinished } from 'vitest';
import { startSimulator } from '../../dist/entries/testing.js';

/** A simulator that is closed when the running test ends. */
export async function simulatorForTest(options) {
  const simulator = await startSimulator(options);
  onTestFinished(() => simulator.close());
  return simulator;
}
