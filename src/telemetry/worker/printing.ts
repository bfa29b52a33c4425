// A worker's console goes through the main thread, which may be blocked at exit. These write to the descriptors.
import { diag } from '@opentelemetry/api';
import { diagLogLevelFromString } from '@opentelemetry/core';
import { variable } from '../environment.js';

const STDOUT = 1;
const STDERR = 2;

function consoleOn(descriptor: number): Console {
  const { Console } = process.getBuiltinModule('node:console');
  const { Writable } = process.getBuiltinModule('node:stream');
  const { writeFileSync } = process.getBuiltinModule('node:fs');
  const write = (chunk: Buffer, _encoding: string, done: () => void) => {
    try {
      writeFileSync(descriptor, chunk);
    } catch {
      // A closed or full pipe loses this text, and no more.
    }
    done();
  };
  return new Console(new Writable({ write }));
}

/** For the console exporters, which print through the global. */
export function printToStdout(): void {
  globalThis.console = consoleOn(STDOUT);
}

export function startDiagnostics(): void {
  const level = variable('OTEL_LOG_LEVEL');
  if (!level) return;
  const { log } = consoleOn(STDERR);
  diag.setLogger({ error: log, warn: log, info: log, debug: log, verbose: log }, diagLogLevelFromString(level));
}
