import { createLogOutput } from '../report/log/log-output.js';
import type { Outputs } from './outputs.js';

export function addLog(outputs: Outputs, file: string): void {
  outputs.set('log', createLogOutput(file));
}
